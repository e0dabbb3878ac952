// Shorthand for WebAssembly's text format.

/** A number, the name of a local, or an expression in brackets. @typedef {number | string} Operand */

/** @param {Operand} operand */
export function value(operand) {
  if (typeof operand === "number") return `(i32.const ${operand})`;
  return operand.startsWith("(") ? operand : `(local.get $${operand})`;
}

/** @param {string} instruction @param {Operand[]} operands */
export const op = (instruction, ...operands) => `(${instruction} ${operands.map(value).join(" ")})`;

/** @param {string} name @param {Operand} operand */
export const set = (name, operand) => op(`local.set $${name}`, operand);

/** @param {Operand[]} terms */
export const plus = (...terms) => value(terms.reduce((sum, term) => op("i32.add", sum, term)));

/** @param {Operand} one @param {Operand} other */
export const minus = (one, other) => op("i32.sub", one, other);

/** @param {Operand} one @param {Operand} other */
export const times = (one, other) => op("i32.mul", one, other);

/** @param {Operand} one @param {Operand} other */
export const least = (one, other) => op("select", one, other, op("i32.lt_u", one, other));

/** @param {"param" | "local"} kind @param {string} type @param {string} names separated by spaces */
export const declare = (kind, type, names) => names.replace(/\S+/g, (name) => `(${kind} $${name} ${type})`);

/** Unrolled. @param {number} count @param {(index: number) => string} body */
export const repeat = (count, body) => Array.from({ length: count }, (_, index) => body(index)).join("\n");

/**
 * Counts from 0, and runs at least once.
 * @param {string} counter @param {Operand} end @param {Operand} step @param {string} body
 */
export const loop = (counter, end, step, body) => `
  ${set(counter, 0)}
  (loop ${body}
    ${set(counter, plus(counter, step))}
    (br_if 0 ${op("i32.lt_u", counter, end)}))`;
