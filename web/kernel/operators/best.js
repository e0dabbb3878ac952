// The best token at each position, with its log-probability and the log of the softmax's sum.

import { FLOAT, INT64, expectShapes, sizeOf } from "./api.js";

/** @type {import("./domain.js").Operator} */
export const BEST = {
  name: "Best",
  inputs: [FLOAT],
  outputs: [INT64, FLOAT, FLOAT],
  create: ({ api, dispatcher }) => ({
    compute([logits], call) {
      const [dims, vocab] = [logits.dims.slice(0, 2), logits.dims[2]];
      expectShapes(logits.dims.length === 3 && vocab > 0, logits);
      const [ids, sums, maxima] = [0, 1, 2].map((index) => api.output(call, index, dims));
      const plan = { call, items: sizeOf(dims), cost: 4 * vocab };
      dispatcher.run("best", plan, {
        logits: logits.data,
        ids: ids.data,
        sums: sums.data,
        maxima: maxima.data,
        vocab,
      });
      // WebAssembly has no logarithm.
      const [logprobs, logNorms] = [api.floats(sums), api.floats(maxima)];
      logprobs.forEach((sum, place) => {
        logprobs[place] = -Math.log(sum);
        logNorms[place] += Math.log(sum);
      });
    },
  }),
};
