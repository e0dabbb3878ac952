// Usage: node steady-interpreter.js NPM_FOLDER OUTFILE. Pyodide's module, with an interpreter loop that V8
// optimises once.
//
// V8 guesses the targets of a function's indirect calls, and throws its machine code away when a guess fails.
// CPython's loop is so large that each of its ten new compilations takes a core for a fifth of a second. So its
// indirect calls go through relays, which do nothing else and are padded to be too long to inline.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

const LOOP = "_PyEval_EvalFrameDefault";
const LONGEST_INLINED = 500; // bytes
const [TYPES, FUNCTIONS, CODE] = [1, 3, 10];
const [NOP, END, CALL, CALL_INDIRECT, LOCAL_GET, FUNCTION_TYPE] = [0x01, 0x0b, 0x10, 0x11, 0x20, 0x60];

/**
 * @typedef {{start: number, end: number}} Range
 * @typedef {Range & {callees: number[], indirect: (Range & {type: number})[]}} Body
 */

const [npmFolder, outfile] = process.argv.slice(2);
const { BinaryReader, BinaryReaderState: State } = createRequire(join(npmFolder, "package.json"))(
  "wasmparser",
);
const bytes = new Uint8Array(readFileSync(join(npmFolder, "node_modules/pyodide/pyodide.asm.wasm")));

/** @param {number} number @returns {number[]} in LEB128 */
const encode = (number) => (number < 128 ? [number] : [(number & 127) | 128, ...encode(number >>> 7)]);
/** @param {number} at @returns {number} where the number that starts there ends */
const skipNumber = (at) => (bytes[at] < 128 ? at + 1 : skipNumber(at + 1));
/** @param {ArrayLike<number>[]} parts */
const joined = (parts) => Buffer.concat(parts.map((part) => Buffer.from(/** @type {number[]} */ (part))));
/** @param {Uint8Array} content */
const sized = (content) => joined([encode(content.length), content]);

function parse() {
  /** @type {(Range & {id: number})[]} */
  const sections = [];
  /** @type {{params: {kind: number}[], returns: {kind: number}[]}[]} */
  const types = [];
  /** @type {Body[]} */
  const bodies = [];
  let [imported, loop] = [0, -1];
  const reader = new BinaryReader();
  reader.setData(bytes.buffer, 0, bytes.length);
  for (let start = 0; reader.read(); start = reader.position) {
    const { state, result, position: end } = reader;
    const body = bodies[bodies.length - 1];
    if (state === State.CODE_OPERATOR) {
      if (result.code === CALL) body.callees.push(result.funcIndex - imported);
      // The table's number is the last byte, and the relays use the first table.
      if (result.code === CALL_INDIRECT && !bytes[end - 1])
        body.indirect.push({ start, end, type: result.typeIndex });
    } else if (state === State.BEGIN_FUNCTION_BODY)
      bodies.push({
        start: skipNumber(bodies.length ? start : skipNumber(start)),
        end,
        callees: [],
        indirect: [],
      });
    else if (state === State.END_FUNCTION_BODY) body.end = end;
    else if (state === State.BEGIN_SECTION)
      sections.push({ id: result.id, start: skipNumber(start + 1), end });
    else if (state === State.END_SECTION) sections[sections.length - 1].end = end;
    else if (state === State.TYPE_SECTION_ENTRY) types.push(result);
    else if (state === State.IMPORT_SECTION_ENTRY && result.kind === 0) imported++;
    else if (state === State.EXPORT_SECTION_ENTRY && Buffer.from(result.field).toString() === LOOP)
      loop = result.index - imported;
    else if (state === State.ERROR) throw reader.error;
  }
  if (loop < 0) throw new Error(`Pyodide's module has no ${LOOP}.`);
  return { sections, types, bodies, imported, loop };
}

const { sections, types, bodies, imported, loop } = parse();

// A function that is inlined brings its own guesses along.
const inLoop = new Set([bodies[loop]]);
for (const { callees } of inLoop) {
  for (const callee of callees.map((index) => bodies[index])) {
    if (callee && callee.end - callee.start <= LONGEST_INLINED) inLoop.add(callee);
  }
}
/** The type of call that each relay makes. */
const relayed = [...new Set([...inLoop].flatMap(({ indirect }) => indirect.map(({ type }) => type)))];

/** @param {Body} body */
function rewritten(body) {
  const parts = [];
  let at = body.start;
  for (const { start, end, type } of inLoop.has(body) ? body.indirect : []) {
    parts.push(bytes.subarray(at, start), [
      CALL,
      ...encode(imported + bodies.length + relayed.indexOf(type)),
    ]);
    at = end;
  }
  return sized(joined([...parts, bytes.subarray(at, body.end)]));
}

/** A relay takes the call's arguments, and then the place in the table. @param {number} type */
function relayType(type) {
  const { params, returns } = types[type];
  const list = (/** @type {{kind: number}[]} */ values) =>
    sized(Buffer.from(values.map(({ kind }) => kind & 127)));
  return joined([[FUNCTION_TYPE], list([...params, { kind: -1 }]), list(returns)]);
}

/** @param {number} type */
function relayBody(type) {
  const loads = Array.from({ length: types[type].params.length + 1 }, (_, index) => [
    LOCAL_GET,
    ...encode(index),
  ]);
  return sized(
    joined([[0], Array(LONGEST_INLINED).fill(NOP), ...loads, [CALL_INDIRECT, ...encode(type), 0, END]]),
  );
}

/** @param {Range & {id: number}} section @returns {ArrayLike<number>[]} */
function contentOf({ id, start, end }) {
  const entries = () => bytes.subarray(skipNumber(start), end);
  const functionCount = encode(bodies.length + relayed.length);
  if (id === TYPES) return [encode(types.length + relayed.length), entries(), ...relayed.map(relayType)];
  if (id === FUNCTIONS)
    return [functionCount, entries(), ...relayed.map((_, at) => encode(types.length + at))];
  if (id === CODE) return [functionCount, ...bodies.map(rewritten), ...relayed.map(relayBody)];
  return [bytes.subarray(start, end)];
}

const parts = sections.flatMap((section) => [[section.id], sized(joined(contentOf(section)))]);
writeFileSync(outfile, joined([bytes.subarray(0, 8), ...parts]));
