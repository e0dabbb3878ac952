// Progress over several downloads.
import { sum } from "../bridge/files.js";

/**
 * @param {number} loaded
 * @param {number} total
 */
export const toProgress = (loaded, total) => ({ loaded, total, fraction: total ? loaded / total : 1 });

/**
 * Adds up parts of known size. It never falls, and only `finish` brings it to the total.
 * @param {Map<string, number>} sizes by address
 * @param {import("../inkhorn.js").OnProgress} onProgress
 */
export function startMeter(sizes, onProgress) {
  const total = sum([...sizes.values()]);
  const received = new Map();
  onProgress(toProgress(0, total));
  /** @param {{url: string, loaded: number}} download */
  function count({ url, loaded }) {
    const counted = Math.min(loaded, sizes.get(url) ?? 0);
    if (counted <= (received.get(url) ?? 0)) return;
    received.set(url, counted);
    onProgress(toProgress(Math.min(sum([...received.values()]), total - 1), total));
  }
  return { count, finish: () => onProgress(toProgress(total, total)) };
}
