// The operators on int8 weights. convert/int8.py has their definitions.

import { BLOCK, CACHE_LINE, STREAMS, STRIP } from "../jobs.js";
import { FLOAT, INT64, UINT8, expectShapes, has, sizeOf } from "./api.js";

/**
 * @typedef {import("./api.js").Tensor} Tensor
 * @typedef {import("./domain.js").Operator} Operator
 */

const ITEMS_PER_THREAD = 32; // so that none waits long for the last
const SPARSE_SCRATCH = 6; // bytes for each activation: see src/sparse.c

/** @param {Tensor | undefined} tiles @returns {Tensor} */
function checkTiles(tiles) {
  if (!tiles) throw new Error("The weights must be a constant.");
  const [, depth, wide] = tiles.dims;
  expectShapes(
    tiles.dims.length === 3 && sizeOf(tiles.dims) > 0 && !(depth % BLOCK) && !(wide % STRIP),
    tiles,
  );
  return tiles;
}

/**
 * By address, the weights that nodes use. Repacked ones have `totals`: each column's sum, and then a flag.
 * @type {Map<number, {totals: number, users: number}>}
 */
const taken = new Map();

/**
 * Only these operators read the weights, so they are repacked in place. A sparse product needs them as they are.
 * @param {import("./domain.js").Tools} tools @param {Tensor} tiles @param {boolean} repacks
 */
function takeWeights({ api, dispatcher }, { data, dims: [count, depth, wide] }, repacks) {
  const shared = taken.get(data) ?? {
    totals: repacks ? api.runtime.allocate(4 * count * wide + 4) : 0,
    users: 0,
  };
  const { totals } = shared;
  if (Boolean(totals) !== repacks) throw new Error("A product after a ReLU cannot share its weights.");
  const hasLowest = totals + 4 * count * wide;
  shared.users++;
  taken.set(data, shared);
  const release = () => {
    if (--shared.users) return;
    api.runtime.free(totals);
    taken.delete(data);
  };
  try {
    if (repacks && shared.users === 1) {
      api.setWord(hasLowest, 0);
      const job = { tiles: data, totals, hasLowest, depth, wide };
      dispatcher.run("repack", { items: count, scratch: depth * wide }, job);
    }
  } catch (error) {
    release();
    throw error;
  }
  return { totals, hasLowest: repacks && Boolean(api.word(hasLowest)), release };
}

/** @type {Operator} */
export const PRODUCT = {
  name: "Product",
  inputs: [UINT8, FLOAT, UINT8, FLOAT, FLOAT, INT64, FLOAT],
  optional: 3,
  outputs: [FLOAT],
  create(tools, info) {
    const { api, dispatcher } = tools;
    const tiles = checkTiles(api.constantInput(info, 2));
    const [count, depth, wide] = tiles.dims;
    const zero = api.wholeAttribute(info, "zero");
    const columns = api.wholeAttribute(info, "columns", 0) || count * wide;
    const isSparse = zero === 0; // only a ReLU's results are unsigned
    const { totals, hasLowest, release } = takeWeights(tools, tiles, !isSparse);
    const stream = isSparse ? columns : STRIP * Math.ceil(columns / (STRIP * STREAMS));
    const unit = isSparse ? CACHE_LINE : STRIP;
    const span = unit * Math.ceil(stream / (unit * ITEMS_PER_THREAD * dispatcher.threads));
    const items = Math.ceil(stream / span);
    const job = {
      ...{ weights: tiles.data, totals, zero, depth, columns, stream, span, wide },
      ...{ activations: 0, rowScales: 0, scales: 0, bias: 0, residual: 0, y: 0, rows: 0, skips: 0 },
    };
    return {
      release,
      compute([activations, rowScales, , scales, residual, shape, bias], call) {
        const [rows] = activations.dims;
        const fit =
          has(activations, rows, depth) && has(rowScales, rows, 1) && sizeOf(scales.dims) === count * wide;
        const adds =
          (!residual.data || has(residual, rows, columns)) && (!bias.data || sizeOf(bias.dims) === columns);
        const dims = has(shape, 3) ? [0, 8, 16].map((at) => api.word(shape.data + at)) : [rows, columns];
        expectShapes(
          fit && adds && columns <= count * wide && sizeOf(dims) === rows * columns,
          activations,
          rowScales,
          tiles,
          scales,
          residual,
          bias,
        );
        job.y = api.output(call, 0, dims).data;
        if (!rows) return;
        job.activations = activations.data;
        job.rowScales = rowScales.data;
        job.scales = scales.data;
        job.bias = bias.data;
        job.residual = residual.data;
        job.rows = rows;
        job.skips = Number(dispatcher.skipsZeros);
        const cost = ((rows + 3) * columns * depth) / (16 * items);
        const kernel = dispatcher.kernelFor(hasLowest);
        const scratch = CACHE_LINE + rows * ((isSparse ? SPARSE_SCRATCH : kernel.scratch) * depth + 16);
        dispatcher.run(isSparse ? "sparseProduct" : "product", { call, items, cost, scratch, kernel }, job);
      },
    };
  },
};

/** @type {Operator} */
export const LOOKUP = {
  name: "Lookup",
  inputs: [INT64, UINT8],
  outputs: [FLOAT],
  create(tools, info) {
    const { api } = tools;
    const table = checkTiles(api.constantInput(info, 1));
    const [depth, columns] = [table.dims[1], table.dims[0] * table.dims[2]];
    const { release } = takeWeights(tools, table, true);
    tools.onTable(api.inputName(info, 1), table);
    return {
      release,
      compute([ids, tiles], call) {
        const count = sizeOf(ids.dims);
        const rows = api.floats(api.output(call, 0, [count, depth]));
        const weights = new Int8Array(api.runtime.memory.buffer, tiles.data, depth * columns);
        for (let row = 0; row < count; row++) {
          const id = api.word(ids.data + 8 * row);
          if (id >= columns || api.word(ids.data + 8 * row + 4))
            throw new Error("A token id is out of range.");
          const first = (id - (id % STRIP)) * depth + 4 * (id % STRIP);
          for (let k = 0; k < depth; k++) rows[row * depth + k] = weights[first + (k & ~3) * STRIP + (k & 3)];
        }
      },
    };
  },
};
