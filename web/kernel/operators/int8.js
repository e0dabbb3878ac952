// The operators on int8 weights. convert/int8.py has their definitions.

import { BLOCK, CACHE_LINE, STRIP } from "../jobs.js";
import { FLOAT, INT64, UINT8, expectShapes, has, sizeOf } from "./api.js";

/** @typedef {import("./domain.js").Operator} Operator */

const ITEMS_PER_THREAD = 8; // long enough to read ahead in, and enough to make up for a slow thread

/** By address: the sum of each column with a flag after them, and how many nodes use them. @type {Map<number, {totals: number, users: number}>} */
const repacked = new Map();

/**
 * Only these operators read the weights, so they are repacked in place.
 * @param {import("./domain.js").Tools} tools @param {import("./api.js").Tensor | undefined} tiles
 */
function takeWeights({ api, dispatcher }, tiles) {
  if (!tiles) throw new Error("The weights must be a constant.");
  const [count, depth, wide] = tiles.dims;
  expectShapes(
    tiles.dims.length === 3 && sizeOf(tiles.dims) > 0 && !(depth % BLOCK) && !(wide % STRIP),
    tiles,
  );
  const shared = repacked.get(tiles.data) ?? { totals: api.runtime.allocate(4 * count * wide + 4), users: 0 };
  const { totals } = shared;
  const hasLowest = totals + 4 * count * wide;
  shared.users++;
  repacked.set(tiles.data, shared);
  const release = () => {
    if (--shared.users) return;
    api.runtime.free(totals);
    repacked.delete(tiles.data);
  };
  try {
    if (shared.users === 1) {
      api.setWord(hasLowest, 0);
      dispatcher.run(
        "repack",
        { items: count, scratch: depth * wide },
        { tiles: tiles.data, totals, hasLowest, depth, wide },
      );
    }
  } catch (error) {
    release();
    throw error;
  }
  return { depth, columns: count * wide, totals, hasLowest: Boolean(api.word(hasLowest)), release };
}

/** @type {Operator} */
export const PRODUCT = {
  name: "Product",
  inputs: [UINT8, FLOAT, UINT8, FLOAT, FLOAT, INT64, FLOAT],
  optional: 3,
  outputs: [FLOAT],
  create(tools, info) {
    const { api, dispatcher } = tools;
    const zero = api.wholeAttribute(info, "zero");
    const unpadded = api.wholeAttribute(info, "columns", 0);
    const {
      depth,
      columns: stored,
      totals,
      hasLowest,
      release,
    } = takeWeights(tools, api.constantInput(info, 2));
    const columns = unpadded || stored;
    const span = STRIP * Math.ceil(columns / (STRIP * ITEMS_PER_THREAD * dispatcher.threads));
    return {
      release,
      compute([activations, rowScales, tiles, scales, residual, shape, bias], call) {
        const [rows] = activations.dims;
        const fit =
          has(activations, rows, depth) && has(rowScales, rows, 1) && sizeOf(scales.dims) === stored;
        const adds =
          (!residual.data || has(residual, rows, columns)) && (!bias.data || sizeOf(bias.dims) === columns);
        const dims = has(shape, 3) ? [0, 8, 16].map((at) => api.word(shape.data + at)) : [rows, columns];
        expectShapes(
          fit && adds && columns <= stored && sizeOf(dims) === rows * columns,
          activations,
          rowScales,
          tiles,
          scales,
          residual,
          bias,
        );
        const y = api.output(call, 0, dims).data;
        if (!rows) return;
        const [items, cost] = [Math.ceil(columns / span), ((rows + 3) * span * depth) / 16];
        const skips = Number(!zero && dispatcher.skipsZeros);
        const kernel = dispatcher.kernelFor(hasLowest);
        const scratch = CACHE_LINE + rows * (Math.max(2 * skips, kernel.scratch) * depth + 16);
        dispatcher.run(
          "product",
          { call, items, cost, scratch, kernel },
          {
            activations: activations.data,
            rowScales: rowScales.data,
            weights: tiles.data,
            scales: scales.data,
            bias: bias.data,
            residual: residual.data,
            zero,
            totals,
            y,
            rows,
            depth,
            columns,
            span,
            skips,
          },
        );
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
    const table = api.constantInput(info, 1);
    const { depth, columns, release } = takeWeights(tools, table);
    if (table) tools.onTable(api.inputName(info, 1), table);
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
