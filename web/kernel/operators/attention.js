// The attention operators. convert/attention.py has their definitions.

import { QUERIES } from "../jobs.js";
import { FLOAT, INT32, INT64, expectShapes, has, sizeOf } from "./api.js";

/**
 * @typedef {import("./api.js").Tensor} Tensor
 * @typedef {import("./domain.js").Operator} Operator
 * @typedef {import("./domain.js").Tools} Tools
 */

/** @type {Operator} */
export const ATTEND = {
  name: "Attend",
  inputs: [FLOAT, INT64, FLOAT, FLOAT, INT32, FLOAT],
  optional: 1,
  unread: [1],
  outputs: [FLOAT],
  create(tools, info) {
    const scale = tools.api.floatAttribute(info, "scale");
    return {
      compute([queries, , keys, values, lengths, bias], call) {
        const [rows, heads, room, size] = keys.dims;
        const count = Math.floor(queries.dims[0] / rows);
        expectShapes(has(queries, rows * count, heads * size), queries, keys);
        const longest = checkCache(tools, keys, values, lengths, 1, room);
        const y = tools.api.output(call, 0, queries.dims);
        attend(tools, call, { queries, keys, values, lengths, bias, y }, { scale, causal: 0, longest });
      },
    };
  },
};

/** @type {Operator} */
export const ATTEND_IN_PLACE = {
  name: "AttendInPlace",
  inputs: [FLOAT, INT64, FLOAT, FLOAT, INT32, INT32, FLOAT, FLOAT, FLOAT],
  optional: 3,
  unread: [1, 5],
  outputs: [FLOAT, FLOAT, FLOAT],
  create(tools, info) {
    const { api, dispatcher } = tools;
    const [scale, heads] = [api.floatAttribute(info, "scale"), api.wholeAttribute(info, "heads")];
    return {
      compute([packed, , keys, values, lengths, , cosines, sines, bias], call) {
        const [rows, kv_heads, room, size] = keys.dims;
        const count = Math.floor(packed.dims[0] / rows);
        expectShapes(has(packed, rows * count, (heads + 2 * kv_heads) * size), packed, keys);
        const longest = 1 + checkCache(tools, keys, values, lengths, count - 1, room - 1);
        const [positions] = cosines.dims;
        const turns = positions >= longest && [cosines, sines].every((one) => has(one, positions, size / 2));
        expectShapes(turns || !cosines.data, cosines, sines, keys);
        const y = api.output(call, 0, [rows * count, heads * size]);
        [keys, values] = [keys, values].map((past, index) => {
          const present = api.output(call, 1 + index, past.dims);
          if (present.data !== past.data) api.floats(present).set(api.floats(past));
          return present;
        });
        const plan = { call, items: rows * count, cost: packed.dims[1] };
        dispatcher.run("append", plan, {
          packed: packed.data,
          y: y.data,
          keys: keys.data,
          values: values.data,
          last_places: lengths.data,
          cosines: cosines.data,
          sines: sines.data,
          count,
          heads,
          kv_heads,
          size,
          room,
        });
        attend(tools, call, { queries: y, keys, values, lengths, bias, y }, { scale, causal: 1, longest });
      },
    };
  },
};

/**
 * @param {Tools} tools @param {Tensor} keys @param {Tensor} values @param {Tensor} lengths
 * @param {number} least @param {number} most
 * @returns {number} the largest of `lengths`
 */
function checkCache({ api }, keys, values, lengths, least, most) {
  const [rows, heads, room, size] = keys.dims;
  const fit =
    [keys, values].every((one) => has(one, rows, heads, room, size)) && sizeOf(lengths.dims) === rows;
  expectShapes(fit && heads * size > 0 && !(size % 16), keys, values, lengths);
  let largest = 0;
  for (let row = 0; row < rows; row++) {
    const length = api.word(lengths.data + 4 * row);
    if (length < least || length > most)
      throw new Error(`Row ${row} does not fit a cache of ${room} positions.`);
    largest = Math.max(largest, length);
  }
  return largest;
}

/**
 * @param {Tools} tools @param {number} call
 * @param {Record<"queries" | "keys" | "values" | "lengths" | "bias" | "y", Tensor>} tensors
 * @param {{scale: number, causal: number, longest: number}} facts
 */
function attend(
  { dispatcher },
  call,
  { queries, keys, values, lengths, bias, y },
  { scale, causal, longest },
) {
  const [rows, kv_heads, room, size] = keys.dims;
  const [count, heads] = [y.dims[0] / rows, y.dims[1] / size];
  const [biasRows, , , bias_width = 0] = bias.dims;
  const fit = has(bias, biasRows === 1 ? 1 : rows, heads, count, bias_width) && bias_width >= longest;
  expectShapes(fit || !bias.data, bias, queries, keys);
  const items = rows * heads * Math.ceil(count / QUERIES);
  const cost = (Math.min(count, QUERIES) + 1) * longest * size;
  dispatcher.run(
    "attend",
    { call, items, cost, scratch: 32 * Math.ceil(longest / 4) },
    {
      queries: queries.data,
      keys: keys.data,
      values: values.data,
      lengths: lengths.data,
      y: y.data,
      bias: bias.data,
      bias_stride: biasRows > 1 ? heads * count * bias_width : 0,
      bias_width,
      causal,
      scale,
      count,
      heads,
      kv_heads,
      size,
      room,
    },
  );
}
