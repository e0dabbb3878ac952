// A shared memory reserves its maximum at once, and some phones refuse the 4 GB that ONNX Runtime asks for.

const FEWEST_PAGES = 4096; // 256 MB

/**
 * Stands for `new WebAssembly.Memory` in ONNX Runtime's loader. Halves the maximum until the browser grants it.
 * @param {{initial: number, maximum: number, shared: boolean}} wanted in pages of 64 kB
 * @returns {WebAssembly.Memory}
 */
export function reserveMemory(wanted) {
  for (let { maximum } = wanted; ; maximum /= 2) {
    try {
      return new WebAssembly.Memory({ ...wanted, maximum });
    } catch (error) {
      if (error instanceof TypeError) throw error; // any other is a refusal, which browsers word differently
      if (maximum > FEWEST_PAGES) continue;
      const refused = `This browser refused even ${maximum / 16} MB of memory for the model.`;
      throw new Error(`${refused} Close other tabs and apps, then reload the page.`, { cause: error });
    }
  }
}
