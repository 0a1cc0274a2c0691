// Both charts draw the same samples: { time, instances: Map(id => { hue, share, latency }) }.

export const WINDOW_MILLIS = 40_000;

const LEFT = 50, RIGHT = 518, TOP = 8, BOTTOM = 178;

export function drawShares(svg, samples) {
	const x = axes(svg, samples, ['0%', '25%', '50%', '75%', '100%']);
	let floor = samples.map(() => 0);
	for (const [id, hue] of hues(samples)) {
		const ceiling = samples.map((sample, i) => floor[i] + (sample.instances.get(id)?.share ?? 0));
		const edge = (levels) => levels.map((level, i) => `${x(samples[i])},${y(level)}`);
		const points = [...edge(ceiling), ...edge(floor).reverse()].join(' ');
		add(svg, 'polygon', { points }).style.setProperty('--hue', hue);
		floor = ceiling;
	}
}

export function drawLatencies(svg, samples) {
	const x = axes(svg, samples, ['1 ms', '10 ms', '100 ms', '1 s']);
	for (const [id, hue] of hues(samples)) {
		let pen = 'M';
		let d = '';
		for (const sample of samples) {
			const latency = sample.instances.get(id)?.latency;
			if (latency) {
				d += `${pen}${x(sample)},${y(Math.log10(latency) / 3)}`;
			}
			pen = latency ? 'L' : 'M';
		}
		add(svg, 'path', { d }).style.setProperty('--hue', hue);
	}
}

// Clears a chart, draws its grid, and returns the function that places a sample in time.
function axes(svg, samples, labels) {
	svg.replaceChildren();
	labels.forEach((label, i) => {
		const level = y(i / (labels.length - 1));
		add(svg, 'line', { x1: LEFT, x2: RIGHT, y1: level, y2: level });
		add(svg, 'text', { x: LEFT - 8, y: level + 4, 'text-anchor': 'end' }).textContent = label;
	});
	add(svg, 'text', { x: LEFT, y: BOTTOM + 18 }).textContent = `${WINDOW_MILLIS / 1000} s ago`;
	add(svg, 'text', { x: RIGHT, y: BOTTOM + 18, 'text-anchor': 'end' }).textContent = 'now';
	return (sample) => RIGHT - (RIGHT - LEFT) * (samples.at(-1).time - sample.time) / WINDOW_MILLIS;
}

function y(fraction) {
	return BOTTOM - (BOTTOM - TOP) * Math.min(1, Math.max(0, fraction));
}

function hues(samples) {
	return new Map(samples.flatMap((sample) => [...sample.instances].map(([id, { hue }]) => [id, hue])));
}

function add(svg, name, attributes) {
	const element = document.createElementNS(svg.namespaceURI, name);
	Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
	return svg.appendChild(element);
}
