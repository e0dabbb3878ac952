// What Web IDL does for a browser's own classes: it converts arguments, and keeps constructors private.

/** Only code that has this can construct one of the classes. */
export const KEY = Symbol("constructor");

/** @param {unknown} key */
export function checkKey(key) {
  if (key !== KEY) throw new TypeError("Illegal constructor. Use the static method create().");
}

/** @param {Function} type */
export function nameInterface(type) {
  Object.defineProperty(type.prototype, Symbol.toStringTag, { value: type.name, configurable: true });
}

/**
 * @param {unknown} value
 * @returns {value is Record<string | symbol, any>}
 */
export const isObject = (value) => Object(value) === value;

/**
 * @param {unknown} value
 * @returns {value is Iterable<unknown>}
 */
export const isSequence = (value) => isObject(value) && Symbol.iterator in value;

/**
 * @param {unknown} value
 * @param {string[]} required
 * @returns {Record<string, any>}
 */
export function readDictionary(value, ...required) {
  const dictionary = value ?? {};
  if (!isObject(dictionary)) throw new TypeError(`Expected an object, not a ${typeof value}.`);
  const missing = required.find((name) => dictionary[name] === undefined);
  if (missing) throw new TypeError(`${missing} is required.`);
  return dictionary;
}

/**
 * @param {unknown} value
 * @param {string} name
 */
export function readSequence(value, name) {
  if (value === undefined) return [];
  if (!isSequence(value)) throw new TypeError(`${name} must be a list.`);
  return [...value];
}

/**
 * The first value is the default.
 * @template {string} Value
 * @param {unknown} given
 * @param {string} name
 * @param {readonly Value[]} values
 */
export function readEnum(given, name, values) {
  const value = given === undefined ? values[0] : values.find((each) => each === `${given}`);
  if (!value) throw new TypeError(`${name} must be one of ${values.join(", ")}, not "${given}".`);
  return value;
}

/**
 * A method's first argument, which may be anything but absent.
 * @param {IArguments} given
 * @returns {unknown}
 */
export function readInput(given) {
  if (!given.length) throw new TypeError("The input is missing.");
  return given[0];
}

/**
 * @param {unknown} options
 * @returns {AbortSignal | undefined}
 */
export function readSignal(options) {
  const { signal } = readDictionary(options);
  // Unlike instanceof, this knows a signal of another frame.
  if (signal !== undefined && Object.prototype.toString.call(signal) !== "[object AbortSignal]") {
    throw new TypeError("signal must be an AbortSignal.");
  }
  return signal;
}

/**
 * Give a class an attribute such as `ondownloadprogress`.
 * @param {{prototype: EventTarget}} type
 * @param {string} event
 */
export function addEventHandler(type, event) {
  /** @type {WeakMap<EventTarget, Function>} */
  const handlers = new WeakMap();
  /** @type {(this: EventTarget, event: Event) => void} */
  const listener = function (event) {
    handlers.get(this)?.call(this, event);
  };
  Object.defineProperty(type.prototype, `on${event}`, {
    configurable: true,
    get() {
      return handlers.get(this) ?? null;
    },
    set(handler) {
      if (typeof handler === "function") {
        handlers.set(this, handler);
        this.addEventListener(event, listener);
      } else {
        handlers.delete(this);
        this.removeEventListener(event, listener);
      }
    },
  });
}
