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

/** @param {Operand} condition @param {string} then @param {string} otherwise */
export const when = (condition, then, otherwise = "") =>
  `(if ${value(condition)} (then ${then}) (else ${otherwise}))`;

/** Runs for as long as the condition holds, which may be never. @param {string} condition @param {string} body */
export const during = (condition, body) => `(loop ${when(condition, `${body} (br 1)`)})`;

/** @param {Operand} one @param {Operand} other */
export const below = (one, other) => op("i32.lt_u", one, other);

/** @param {Operand} one @param {Operand} other */
export const over = (one, other) => op("i32.div_u", one, other);

/** @param {Operand} one @param {Operand} other */
export const modulo = (one, other) => op("i32.rem_u", one, other);

/** @param {string} name @param {Operand} step */
export const advance = (name, step) => set(name, plus(name, step));

/** @param {Operand} address @param {number} offset */
export const load = (address, offset = 0) => op(`v128.load offset=${offset}`, address);

/** Four bytes, in every lane. @param {Operand} address @param {number} offset */
export const splat = (address, offset = 0) => op(`v128.load32_splat offset=${offset}`, address);

/** @param {Operand} address @param {Operand} vector @param {number} offset */
export const store = (address, vector, offset = 0) => op(`v128.store offset=${offset}`, address, vector);

/** One number for all four lanes, or one for each. @param {(number | string)[]} numbers */
export const floats = (...numbers) =>
  `(v128.const f32x4 ${repeat(4, (lane) => ` ${numbers[lane] ?? numbers[0]}`)})`;

export const ZEROS = floats(0);

/** Four lanes of 32 bits: 0 to 3 are one's, 4 to 7 the other's. @param {number[]} lanes @param {Operand} one */
export function shuffle(lanes, one, other = one) {
  const bytes = lanes.flatMap((lane) => [0, 1, 2, 3].map((byte) => 4 * lane + byte));
  return op(`i8x16.shuffle ${bytes.join(" ")}`, one, other);
}

/** Leaves the sum, or the maximum, of a local's lanes in all of them. @param {string} instruction @param {string} name */
export const across = (instruction, name) =>
  set(name, op(instruction, name, shuffle([2, 3, 0, 1], name))) +
  set(name, op(instruction, name, shuffle([1, 0, 3, 2], name)));

/** Such as "s0 s1 s2". @param {string} prefix @param {number} count */
export const numbered = (prefix, count) => repeat(count, (index) => `${prefix}${index}`);

/**
 * @param {string} name
 * @param {{params: string, vectorParams?: string, result?: string, ints?: string, vectors?: string}} names
 * @param {string} body
 */
export const func = (name, { params, vectorParams = "", result = "", ints = "", vectors = "" }, body) => `
  (func $${name} ${declare("param", "i32", params)} ${declare("param", "v128", vectorParams)} (result ${result})
    ${declare("local", "i32", ints)} ${declare("local", "v128", vectors)}
    ${body})`;
