// Our operators, as a domain of custom operators. A graph carries each of them as a function too, so a session
// that is not given this domain computes the same with ONNX Runtime's own.

import { CALLBACK_SLOT } from "../install.js";
import { compile } from "../modules.js";
import { ABSENT, Api } from "./api.js";
import { ATTEND, ATTEND_IN_PLACE } from "./attention.js";
import { BEST } from "./best.js";
import { Dispatcher } from "./dispatcher.js";
import { LOOKUP, PRODUCT } from "./int8.js";
import { QUANTIZE, QUANTIZE_ACTIVATED, QUANTIZE_LAYER_NORM } from "./quantize.js";

/**
 * @typedef {(name: string, table: import("./api.js").Tensor) => void} OnTable
 * @typedef {{api: Api, dispatcher: Dispatcher, onTable: OnTable}} Tools
 * @typedef {{compute(inputs: import("./api.js").Tensor[], call: number): void, release?(): void}} Node
 * @typedef {{node: Node, fixed: (import("./api.js").Tensor | undefined)[]}} Placed
 * @typedef {object} Operator
 * @property {string} name
 * @property {number[]} inputs their element types
 * @property {number} [optional] how many of the last inputs a node may lack
 * @property {number[]} [unread] the inputs that only its definition needs
 * @property {number[]} outputs
 * @property {(tools: Tools, info: number) => Node} create
 */

const OPERATORS = [
  QUANTIZE,
  QUANTIZE_LAYER_NORM,
  QUANTIZE_ACTIVATED,
  PRODUCT,
  LOOKUP,
  ATTEND,
  ATTEND_IN_PLACE,
  BEST,
];

// The fields of `OrtCustomOp` at this version, in order. Those without a name stay empty.
const VERSION = 16;
const FIELDS = [
  ...["", "name", "provider", "inputType", "inputCount", "outputType", "outputCount", "", "destroy"],
  ...["isOptional", "zero", "zero", "", "", "", "", "create", "compute"],
];

export class Domain {
  #api;
  #handle;
  /** By the address of their `OrtCustomOp`. @type {Map<number, Operator>} */
  #operators = new Map();
  /** Each with its inputs that never change, since asking for one costs three calls. @type {Map<number, Placed>} */
  #nodes = new Map();
  #nodeCount = 0;
  /** Hears of each embedding table of a session that is opening. @type {OnTable} */
  onTable = () => {};

  /**
   * @param {import("./api.js").Runtime} runtime
   * @param {import("../install.js").Kernel[]} kernels
   * @param {number} threads
   */
  constructor(runtime, kernels, threads) {
    const api = (this.#api = new Api(runtime));
    this.dispatcher = new Dispatcher(api, kernels, threads);
    const module = /** @type {WebAssembly.Module} */ (compile("callbacks"));
    const env = this.#callbacks();
    const { exports } = new WebAssembly.Instance(module, { env });
    const names = Object.keys(env);
    names.forEach((name, index) => runtime.table.set(CALLBACK_SLOT + index, exports[name]));

    this.#handle = api.createDomain("inkhorn");
    const fields = [VERSION, ...FIELDS.map((name) => (name ? CALLBACK_SLOT + names.indexOf(name) : 0))];
    for (const operator of OPERATORS) {
      const address = runtime.allocate(4 * fields.length);
      api.write(address, fields);
      this.#operators.set(address, operator);
      api.check(api.c.CustomOpDomain_Add(this.#handle, address));
    }
  }

  /** @param {number} sessionOptions */
  addTo(sessionOptions) {
    this.#api.check(this.#api.c.AddCustomOpDomain(sessionOptions, this.#handle));
  }

  /**
   * Have a session use this tensor, which must outlast it, in place of its own weights of that name.
   * @param {number} sessionOptions @param {string} name @param {number} tensor
   */
  lendTo(sessionOptions, name, tensor) {
    this.#api.check(this.#api.c.AddInitializer(sessionOptions, this.#api.name(name), tensor));
  }

  /** src/callbacks.c declares them. @returns {Record<string, (...words: number[]) => number | void>} */
  #callbacks() {
    const api = this.#api;
    const operatorAt = (/** @type {number} */ address) =>
      /** @type {Operator} */ (this.#operators.get(address >>> 0));
    const nodeOf = (/** @type {number} */ key) => /** @type {Placed} */ (this.#nodes.get(key));
    return {
      name: (at) => api.name(operatorAt(at).name),
      provider: () => 0,
      zero: () => 0,
      inputType: (at, index) => operatorAt(at).inputs[index],
      inputCount: (at) => operatorAt(at).inputs.length,
      outputType: (at, index) => operatorAt(at).outputs[index],
      outputCount: (at) => operatorAt(at).outputs.length,
      isOptional: (at, index) =>
        Number(index >= operatorAt(at).inputs.length - (operatorAt(at).optional ?? 0)),
      create: (at, _, info, out) =>
        api.statusOf(() => {
          const operator = operatorAt(at);
          const fixed = operator.inputs.map((_, index) =>
            operator.unread?.includes(index) ? ABSENT : api.constantInput(info, index),
          );
          const node = operator.create({ api, dispatcher: this.dispatcher, onTable: this.onTable }, info);
          this.#nodes.set(++this.#nodeCount, { node, fixed });
          api.write(out >>> 0, [this.#nodeCount]);
        }),
      compute: (key, call) =>
        api.statusOf(() => {
          const { node, fixed } = nodeOf(key);
          const inputs = new Array(fixed.length);
          for (let index = 0; index < fixed.length; index++) {
            inputs[index] = fixed[index] ?? api.input(call, index);
            if (inputs[index] === ABSENT) fixed[index] = ABSENT;
          }
          node.compute(inputs, call);
        }),
      destroy: (key) => {
        nodeOf(key).node.release?.();
        this.#nodes.delete(key);
        this.dispatcher.releaseScratch();
      },
    };
  }
}
