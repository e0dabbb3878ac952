// The drafts' errors, and which of them stands for each of the engine's.

/** @type {Record<string, string>} */
const NAMES = {
  DocumentError: "DataError",
  DownloadError: "NetworkError",
  EncodingError: "EncodingError",
  LanguageError: "NotSupportedError",
  OptionError: "NotSupportedError",
  TextOnlyError: "DataError",
  UnsupportedError: "NotSupportedError",
};

/** @param {string} message */
export const notSupported = (message) => new DOMException(message, "NotSupportedError");

/**
 * @param {any} error The engine's. It stays at hand as `cause`.
 * @param {string} otherwise
 */
export function toException(error, otherwise) {
  if (error instanceof DOMException) return error;
  const exception =
    error.name === "InputTooLongError"
      ? new (quotaErrorClass())(error.message)
      : new DOMException(error.message, NAMES[error.name] ?? otherwise);
  return Object.assign(exception, { cause: error });
}

/** For browsers in which it is not a class of its own yet. */
class QuotaExceededError extends DOMException {
  /**
   * @param {string} message
   * @param {{quota?: number, requested?: number}} options
   */
  constructor(message = "", { quota, requested } = {}) {
    super(message, "QuotaExceededError");
    this.quota = quota ?? null;
    this.requested = requested ?? null;
  }
}

/** @returns {new (...given: ConstructorParameters<typeof QuotaExceededError>) => DOMException} */
export const quotaErrorClass = () => Reflect.get(globalThis, "QuotaExceededError") ?? QuotaExceededError;

/**
 * @param {number} requested
 * @param {number} quota
 * @param {string} unit
 */
export function quotaError(requested, quota, unit) {
  const [found, limit] = [requested, quota].map((count) => count.toLocaleString("en"));
  const message = `The input needs ${found} ${unit}, and the limit is ${limit}. Send it in parts.`;
  return new (quotaErrorClass())(message, { quota, requested });
}
