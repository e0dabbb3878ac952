// The operators that turn rows of floats into a product's activations. convert/int8.py has their definitions.

import { BLOCK } from "../jobs.js";
import { FLOAT, UINT8, expectShapes, has } from "./api.js";

/**
 * @typedef {import("./api.js").Tensor} Tensor
 * @typedef {import("./domain.js").Operator} Operator
 */

const [SILU, GELU_TANH, GELU] = [1, 2, 3];

/** What a node's job starts from. */
const plain = () => ({
  ...{ x: 0, gain: 0, shift: 0, normed: 0, epsilon: 0, activation: 0, up: 0 },
  ...{ activations: 0, rowScales: 0, width: 0, signed: 1, rotate: 1 },
});

/** @type {Operator} */
export const QUANTIZE = {
  name: "Quantize",
  inputs: [FLOAT, FLOAT],
  optional: 1,
  outputs: [UINT8, FLOAT],
  create(tools, info) {
    const { api } = tools;
    const [rotate, signed] = ["rotate", "signed"].map((name) => api.wholeAttribute(info, name));
    const job = { ...plain(), rotate, signed, epsilon: api.floatAttribute(info, "epsilon") };
    return {
      compute([x, gain], call) {
        expectShapes(isRows(x) && (!gain.data || has(gain, x.dims[1])), x, gain);
        job.gain = gain.data;
        quantize(tools, call, x, job);
      },
    };
  },
};

/** Its third output is the norm's result, which is the residual of some models. @type {Operator} */
export const QUANTIZE_LAYER_NORM = {
  name: "QuantizeLayerNorm",
  inputs: [FLOAT, FLOAT, FLOAT],
  outputs: [UINT8, FLOAT, FLOAT],
  create(tools, info) {
    const job = { ...plain(), epsilon: tools.api.floatAttribute(info, "epsilon") };
    return {
      compute([x, gain, shift], call) {
        expectShapes(isRows(x) && has(gain, x.dims[1]) && has(shift, x.dims[1]), x, gain, shift);
        job.gain = gain.data;
        job.shift = shift.data;
        job.normed = tools.api.output(call, 2, x.dims).data;
        quantize(tools, call, x, job);
      },
    };
  },
};

/** @type {Operator} */
export const QUANTIZE_ACTIVATED = {
  name: "QuantizeActivated",
  inputs: [FLOAT, FLOAT],
  optional: 1,
  outputs: [UINT8, FLOAT],
  create(tools, info) {
    const job = { ...plain(), activation: tools.api.wholeAttribute(info, "activation") };
    if (![SILU, GELU_TANH, GELU].includes(job.activation))
      throw new Error(`Activation function ${job.activation} is unknown. This model needs a newer Inkhorn.`);
    return {
      compute([x, up], call) {
        expectShapes(isRows(x) && (!up.data || has(up, ...x.dims)), x, up);
        job.up = up.data;
        quantize(tools, call, x, job);
      },
    };
  },
};

/** @param {Tensor} x */
function isRows({ dims }) {
  return dims.length === 2 && dims[1] > 0 && !(dims[1] % BLOCK);
}

/**
 * @param {import("./domain.js").Tools} tools @param {number} call @param {Tensor} x
 * @param {ReturnType<typeof plain>} job
 */
function quantize({ api, dispatcher }, call, x, job) {
  const [rows, width] = x.dims;
  job.x = x.data;
  job.width = width;
  job.activations = api.output(call, 0, x.dims).data;
  job.rowScales = api.output(call, 1, [rows, 1]).data;
  const cost = (job.activation ? 9 : 3) * width;
  dispatcher.run("quantize", { call, items: rows, cost, scratch: 4 * width }, job);
}
