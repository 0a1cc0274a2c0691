package dev.tcppool.internal.settings;

import java.util.List;
import java.util.Objects;

import org.jspecify.annotations.Nullable;

/**
 * A class whose field initialisers declare settings. Each gives the setting's key, type,
 * default and description, and returns its value. The properties, the manual's tables and
 * the IDE's metadata all come from these declarations, so none may be skipped by a
 * condition: a {@link Need} says when a setting applies.
 */
public abstract class Declarations {

	protected final Values values;

	protected final Application application;

	protected Declarations(Values values) {
		this.values = values;
		this.application = values.application;
	}

	protected boolean isLive(String key) {
		return false;
	}

	/** Declares a property that always has a value. */
	protected final <T> T property(String key, Type<T> type, String byDefault, String description, Need... needs) {
		return Objects.requireNonNull(optional(key, type, byDefault, description, needs));
	}

	/** Declares a property that is null if it is {@code none} or has no default. */
	@SuppressWarnings("unchecked")
	protected final <T> @Nullable T optional(String key, Type<T> type, String byDefault, String description,
			Need... needs) {
		if (!this.values.catalog.containsKey(key)) {
			this.values.catalog.put(key, new Setting(key, type, byDefault,
					byDefault.isEmpty() ? null : type.parse(key, byDefault), isLive(key), description));
		}
		for (Need need : needs) {
			if (!need.met && has(key) && (need.strict || this.values.rank(key) != Value.CODE)) {
				refuseIfMeant(key, need);
				this.values.given.remove(key);
				this.values.dropped.put(key, this.values.rank(need.cause));
			}
		}
		return (T) this.application.resolve(Objects.requireNonNull(this.values.catalog.get(key)), value(key));
	}

	/** Declares a setting that only a builder can make. */
	@SuppressWarnings("unchecked")
	protected final <T> @Nullable T object(String key, Class<? super T> type, Need... needs) {
		return (T) optional(key, Type.oneOf(type, List.of(), Object::toString).orNone(null), "", "", needs);
	}

	protected final <T> T objectOr(String key, Class<? super T> type, T byDefault) {
		return Objects.requireNonNullElse(this.<T>object(key, type), byDefault);
	}

	/**
	 * Refuses a value that has no effect. It passes if it is inherited, if a stronger
	 * source took its effect away, or if it asks for nothing, as {@code none} does.
	 */
	final void refuseIfMeant(String key, Need need) {
		Setting setting = Objects.requireNonNull(this.values.catalog.get(key));
		Object value = value(key);
		boolean asksNothing = (setting.type().optional && Objects.equals(value, setting.type().none))
				|| ((value instanceof Boolean || value instanceof Enum) && value.equals(setting.defaultValue()));
		boolean overridden = overrides(need.cause, key) && !(need.strict && this.values.rank(need.cause) == Value.CODE);
		if (!need.met && this.values.rank(key) < Value.INHERITED && !asksNothing && !overridden) {
			throw new InvalidSettingException(key, "does not apply: " + need.why,
					"Remove it, or change " + need.cause + ".", need.cause);
		}
	}

	/** Refuses keys from code, since the wiring reads them from the properties. */
	protected final void requireProperties(String... keys) {
		for (String key : keys) {
			InvalidSettingException.require(this.values.rank(key) != Value.CODE, key,
					"can only be set as a property, and not in code");
		}
	}

	/** Gives another setting's value, which need not be declared yet. */
	protected final @Nullable Object value(String key) {
		return this.values.get(key);
	}

	final boolean has(String key) {
		return this.values.given.containsKey(key);
	}

	/** Whether one key was set more specifically than another, or more strongly. */
	final boolean overrides(String key, String other) {
		return this.values.rank(key) < this.values.rank(other);
	}

	/**
	 * Whether a key is inherited from beside a value of another that is replaced here.
	 */
	final boolean wasMeantForAnother(String key, String other) {
		Value own = this.values.given.get(other);
		return has(key) && this.values.rank(key) >= Value.INHERITED && this.values.rank(key) != Value.PRESET
				&& own != null && own.replaced() != null && !Spelling.uniform(String.valueOf(own.replaced().value()))
					.equals(Spelling.uniform(String.valueOf(own.value())));
	}

	/** A need that code may leave unmet, since the setting is then merely unused. */
	protected static Need onlyIf(boolean met, String cause, String otherwise) {
		return new Need(met, cause, otherwise, false);
	}

	/** A need that binds code too. */
	protected static Need strictlyIf(boolean met, String cause, String otherwise) {
		return new Need(met, cause, otherwise, true);
	}

	/**
	 * What must hold for a setting to have an effect.
	 *
	 * @param met whether it holds
	 * @param cause the key that decides it
	 * @param why what is the case if it does not hold
	 * @param strict whether a value from code is refused too
	 */
	public record Need(boolean met, String cause, String why, boolean strict) {

		public Need strictly() {
			return strictlyIf(this.met, this.cause, this.why);
		}

	}

}
