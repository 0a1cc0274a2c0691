package dev.tcppool.autoconfigure;

import java.nio.charset.Charset;
import java.util.Objects;
import java.util.stream.Stream;

import org.jspecify.annotations.Nullable;

import dev.tcppool.Mode;
import dev.tcppool.TcpPoolBuilder;
import dev.tcppool.protocol.Correlation;
import dev.tcppool.protocol.Framing;

/**
 * Puts the properties that shape the wire on a builder. Which of them apply depends on
 * the framing and the mode.
 */
final class ProtocolMapper {

	private final Section section;

	private final ServiceProperties properties;

	private final Customizations customizations;

	ProtocolMapper(Section section, ServiceProperties properties, Customizations customizations) {
		this.section = section;
		this.properties = properties;
		this.customizations = customizations;
	}

	void applyTo(TcpPoolBuilder builder) {
		Framing framing = this.customizations.last("framing", Framing.class, null);
		if (framing == null) {
			framing = this.properties.framing().toFraming(this.section);
			builder.framing(framing);
		}
		Mapping.set(this.properties.framing().maxFrameBytes(), builder::maxFrameSize);
		Mapping.set(this.properties.charset(), builder::charset);
		Mapping.set(this.properties.oneWayReplies(), builder::oneWayReplies);
		requireAscii("framing.start");
		requireAscii("framing.end");
		if (framing.endsAtClose()) {
			String why = "each connection carries one call when its frames end at the close";
			if (this.properties.mode() != Mode.EXCLUSIVE) {
				this.section.reject("mode", "framing.type", why);
			}
			this.section.reject("heartbeat", "framing.type", why);
			mode(builder, null);
		}
		else {
			mode(builder, this.properties.mode());
			heartbeat(builder);
		}
	}

	private void mode(TcpPoolBuilder builder, @Nullable Mode configured) {
		Mapping.set(configured, builder::mode);
		Mode mode = Objects.requireNonNullElse(this.customizations.last("mode", Mode.class, configured),
				Mode.EXCLUSIVE);
		String why = "mode is " + Spelling.dashed(mode);
		if (mode == Mode.EXCLUSIVE) {
			this.section.reject("pool.max-in-flight", "mode", why);
		}
		else {
			Mapping.set(this.properties.pool().maxInFlight(), builder::maxInFlight);
		}
		if (mode != Mode.MULTIPLEXED) {
			String generated = why + ", and only multiplexed mode generates ids";
			if (Boolean.TRUE.equals(this.properties.correlation().generate())) {
				this.section.reject("correlation.generate", "mode", generated);
			}
			this.section.reject("correlation.encoding", "mode", generated);
		}
		if (!this.customizations.has("correlation") && (mode == Mode.MULTIPLEXED || checksIds())) {
			builder.correlation(correlation(mode));
		}
	}

	/** Ids that were inherited from beside another mode belong to another protocol. */
	private boolean checksIds() {
		return Stream.of("correlation.offset", "correlation.length")
			.anyMatch((key) -> this.section.has(key) && !this.section.wasMeantForAnother(key, "mode"));
	}

	private Correlation correlation(Mode mode) {
		ServiceProperties.Correlation id = this.properties.correlation();
		String why = (mode == Mode.MULTIPLEXED)
				? "multiplexed mode needs the id's offset and length, or a Correlation from a customizer"
				: "an id has both an offset and a length";
		int offset = this.section.require("correlation.offset", id.offset(), why);
		int length = this.section.require("correlation.length", id.length(), why);
		if (mode != Mode.MULTIPLEXED) {
			return Correlation.at(offset, length);
		}
		if (!Boolean.TRUE.equals(id.generate())) {
			this.section.reject("correlation.encoding", "correlation.generate", "the pool does not generate ids");
			return Correlation.at(offset, length);
		}
		boolean delimited = this.properties.framing().isDelimited() && !this.customizations.has("framing");
		if (delimited && id.encoding() == ServiceProperties.IdEncoding.BINARY) {
			this.section.reject("correlation.encoding", "framing.type", "a binary id could contain the frame's end");
		}
		return (delimited || id.encoding() == ServiceProperties.IdEncoding.ASCII)
				? Correlation.generatedDigits(offset, length) : Correlation.generated(offset, length);
	}

	private void heartbeat(TcpPoolBuilder builder) {
		ServiceProperties.Heartbeat heartbeat = this.properties.heartbeat();
		Bytes request = Mapping.valueOf(heartbeat.request());
		if (request == null && !this.customizations.has("heartbeatRequest")) {
			this.section.reject("heartbeat", "heartbeat.request", "there is no heartbeat.request");
			return;
		}
		requireAscii("heartbeat.request");
		Mapping.set(request, (bytes) -> builder.heartbeatRequest(bytes.toArray()));
		Mapping.set(heartbeat.interval(), builder::heartbeatInterval);
		Mapping.set(heartbeat.framed(), builder::heartbeatFramed);
		Mapping.set(heartbeat.answered(), builder::heartbeatAnswered);
		if (Boolean.FALSE.equals(this.customizations.last("heartbeatAnswered", Boolean.class, heartbeat.answered()))) {
			this.section.reject("heartbeat.expect", "heartbeat.answered", "heartbeats are not answered");
			this.section.reject("heartbeat.timeout", "heartbeat.answered", "heartbeats are not answered");
			return;
		}
		requireAscii("heartbeat.expect");
		Mapping.set(Mapping.valueOf(heartbeat.expect()), (bytes) -> builder.heartbeatExpect(bytes.toArray()));
		Mapping.set(heartbeat.timeout(), builder::heartbeatTimeout);
	}

	/** With EBCDIC or UTF-16, text could stand for either of two byte sequences. */
	private void requireAscii(String key) {
		Charset charset = this.properties.charset();
		if (charset != null && this.section.get(key) instanceof Limit<?> limit && limit.value() instanceof Bytes bytes
				&& bytes.differsIn(charset)) {
			throw this.section.problem(key, "is text, which is other bytes in " + charset + " than in ASCII.",
					"Write the bytes in hexadecimal, as in hex:0D25.");
		}
	}

}
