// A job as the threads see it. Each takes the next item until none is left.

import { HEADER, JOBS } from "../jobs.js";
import { advance, below, during, func, op, set, times } from "./text.js";

/**
 * `body` does `$item`, and has the job's fields as locals.
 * @param {keyof typeof JOBS} name @param {{ints?: string, vectors?: string}} locals @param {string} body
 */
export function job(name, { ints = "", vectors }, body) {
  const fields = [...HEADER, ...JOBS[name]];
  const take = op("local.tee $item", op(`i32.atomic.rmw.add offset=${4 * HEADER.indexOf("next")}`, "job", 1));
  return func(
    name,
    { params: "job thread", ints: `item ${fields.join(" ")} ${ints}`, vectors },
    `${fields.map((field, index) => set(field, op(`i32.load offset=${4 * index}`, "job"))).join("\n")}
     ${advance("scratch", times("thread", "scratch_bytes"))}
     ${during(below(take, "items"), body)}`,
  );
}
