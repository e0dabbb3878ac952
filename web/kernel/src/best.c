// The best token of each row of logits, its logit, and the sum of exp(logit - best).

#include "jobs.h"
#include "softmax.h"

void best(Best *job, Share *share) {
  EACH_ITEM(row, share) {
    const float *logits = job->logits + row * job->vocab;
    const floats maximum = maximum_of(logits, job->vocab);
    // These end within the row: at its maximum, or at a NaN.
    u32 id = 0;
    while (wasm_i32x4_all_true(load(logits + id) < maximum)) id += 4;
    while (logits[id] < maximum[0]) id++;
    job->ids[row] = id;
    job->maxima[row] = maximum[0];
    job->sums[row] = sum_of_weights(logits, job->vocab, maximum, 0)[0];
  }
}
