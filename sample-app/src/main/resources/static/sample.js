// Whatever comes from the server goes into the page through textContent, never as markup.

import { WINDOW_MILLIS, drawLatencies, drawShares } from './charts.js';

const POLL_MILLIS = 500;
const HUES = ['#6ea8fe', '#56d6a0', '#f6c35b', '#c792ff', '#ff9b71', '#5fd4e8', '#ff8fc7', '#b5d65a'];
const UNREACHABLE = 'The sample application does not answer.';
const LEADS_TO = { slow: 'slow', kill: 'killed', heal: 'healthy' };

const $ = (selector, parent = document) => parent.querySelector(selector);
const rows = new Map();
let samples = [];
let previous;

async function poll() {
	try {
		const state = await (await fetch('state')).json();
		show(state, measure(state));
		if ($('#problem').textContent === UNREACHABLE) {
			complain('');
		}
	}
	catch {
		complain(UNREACHABLE);
	}
	setTimeout(poll, POLL_MILLIS);
}

// Turns the running totals into what happened since the last poll.
function measure(state) {
	const time = performance.now();
	const before = new Map(previous?.instances.map(({ id, calls }) => [id, calls]));
	const recent = ({ id, calls }) => Math.max(0, calls - (before.get(id) ?? 0));
	const total = state.instances.reduce((sum, instance) => sum + recent(instance), 0);
	const instances = new Map(state.instances.map((instance) => [instance.id, {
		hue: HUES[(instance.id - 1) % HUES.length],
		share: total && recent(instance) / total,
		latency: instance.state === 'UP' ? instance.latencyMillis : 0,
	}]));
	const sample = { time, instances, succeeded: state.succeeded };
	samples = [...samples.filter((old) => time - old.time <= WINDOW_MILLIS), sample];
	previous = state;
	return sample;
}

function show(state, sample) {
	const earlier = samples.at(-5) ?? samples[0];
	const rate = 1000 * (sample.succeeded - earlier.succeeded) / (sample.time - earlier.time);
	$('#rate').textContent = rate >= 0 ? Math.round(rate) : '–';
	$('#succeeded').textContent = state.succeeded.toLocaleString();
	$('#failed').textContent = state.failed.toLocaleString();
	$('#failed').classList.toggle('some', state.failed > 0);
	showStrategies(state);
	for (const [id, row] of rows) {
		if (!sample.instances.has(id)) {
			row.remove();
			rows.delete(id);
		}
	}
	state.instances.forEach((instance) => showInstance(instance, sample.instances.get(instance.id)));
	drawShares($('#shares'), samples);
	drawLatencies($('#latencies'), samples);
}

function showStrategies({ strategy, strategies }) {
	const group = $('#strategies');
	for (const name of strategies.slice(group.children.length)) {
		const button = group.appendChild(document.createElement('button'));
		button.textContent = button.value = name;
		button.onclick = () => post(`strategy/${encodeURIComponent(name)}`);
	}
	for (const button of group.children) {
		button.setAttribute('aria-pressed', button.value === strategy);
	}
}

function showInstance(instance, { hue, share, latency }) {
	const row = rows.get(instance.id) ?? addRow(instance.id, hue);
	const { busy, idle } = instance.connections;
	const cells = {
		name: instance.name,
		address: instance.address,
		condition: instance.condition,
		state: instance.state,
		weight: `${instance.effectiveWeight.toFixed(2)} of ${instance.weight}`,
		connections: `${busy} busy, ${idle} idle`,
		percent: `${Math.round(100 * share)}%`,
		latency: latency ? `${latency.toFixed(1)} ms` : '–',
	};
	Object.entries(cells).forEach(([name, text]) => $(`.${name}`, row).textContent = text);
	$('.state', row).dataset.state = instance.state;
	$('.state', row).title = instance.lastError ?? '';
	$('.bar span', row).style.width = `${100 * share}%`;
	for (const button of row.querySelectorAll('button')) {
		button.disabled = LEADS_TO[button.dataset.action] === instance.condition;
	}
}

// Rows stay in place between polls, so that focus and clicks are not lost.
function addRow(id, hue) {
	const row = $('#instances').appendChild($('tr', $('#row').content).cloneNode(true));
	row.dataset.id = id;
	row.style.setProperty('--hue', hue);
	for (const button of row.querySelectorAll('button')) {
		button.onclick = () => post(`instances/${id}/${button.dataset.action}`);
	}
	rows.set(id, row);
	return row;
}

async function post(path, body) {
	try {
		const response = await fetch(path, { method: 'POST', body });
		complain(response.ok ? '' : (await response.json()).detail ?? `The request failed with ${response.status}.`);
	}
	catch {
		complain(UNREACHABLE);
	}
}

function complain(text) {
	$('#problem').textContent = text;
	$('#problem').hidden = !text;
}

$('#add').onsubmit = (event) => {
	event.preventDefault();
	post('instances', new URLSearchParams(new FormData(event.target)));
	event.target.reset();
};

poll();
