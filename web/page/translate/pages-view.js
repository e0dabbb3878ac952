/** A PDF beside its translation, a page at a time, with what could not be written well. */

import { liveEngine } from "../connection.js";
import { box, button, find, make, setText } from "../dom.js";
import { errorMessage } from "../format.js";

/**
 * @typedef {object} Download
 * @property {string} name
 * @property {Uint8Array<ArrayBuffer>} data
 * @property {boolean} [hasPages]
 * @property {{line: number, reason: string}[]} [flaws] `line` is the page
 */

const PIXELS = 1600; // along a page's longer side

export class PagesView {
  /** The original and the translation. @type {Uint8Array[]} */
  #files = [];
  #number = 1;
  /** Counts requests, so that a late answer is dropped. */
  #request = 0;
  #field = find("pages-number", HTMLInputElement);

  /** @param {() => void} saveText */
  constructor(saveText) {
    button("pages-previous").addEventListener("click", () => this.#turnTo(this.#number - 1));
    button("pages-next").addEventListener("click", () => this.#turnTo(this.#number + 1));
    button("pages-text").addEventListener("click", saveText);
    this.#field.addEventListener("change", () => this.#turnTo(Math.round(this.#field.valueAsNumber) || 1));
  }

  hide() {
    this.#request += 1;
    this.#files = [];
    box("pages").hidden = true;
  }

  /**
   * @param {Uint8Array | undefined} original
   * @param {Promise<Download> | undefined} download
   */
  async show(original, download) {
    const request = (this.#request += 1);
    const translation = await download?.catch(() => undefined); // reported when it is asked for
    if (request !== this.#request) return;
    if (!original || !translation?.hasPages) return this.hide();
    this.#files = [original, translation.data];
    const flaws = (translation.flaws ?? []).map(({ line, reason }) =>
      make("li", {}, make("button", { onclick: () => this.#turnTo(line) }, `Page ${line}`), reason),
    );
    box("pages-flaws").replaceChildren(...flaws);
    box("pages-flaws").hidden = !flaws.length;
    await this.#turnTo(this.#number);
  }

  /** @param {number} wanted */
  async #turnTo(wanted) {
    const [request, number] = [(this.#request += 1), Math.max(1, wanted)];
    try {
      const engine = await liveEngine();
      if (!engine) throw new Error("The engine has stopped. Restart it to see other pages.");
      const pictures = await Promise.all(
        this.#files.map((data) => engine.call("page.pages.draw", { data, number, pixels: PIXELS })),
      );
      if (request !== this.#request) return;
      const { count } = pictures[0];
      this.#number = this.#field.valueAsNumber = Math.min(number, count);
      this.#field.max = String(count);
      setText(box("pages-count"), `of ${count.toLocaleString("en")}`);
      button("pages-previous").ariaDisabled = String(this.#number === 1);
      button("pages-next").ariaDisabled = String(this.#number === count);
      paint("pages-original", pictures[0]);
      paint("pages-translation", pictures[1]);
      setText(box("pages-problem"), "");
    } catch (error) {
      if (request !== this.#request) return;
      setText(box("pages-problem"), errorMessage(error));
    }
    box("pages").hidden = false;
  }
}

/**
 * @param {string} id
 * @param {{width: number, rgba: Uint8Array}} picture
 */
function paint(id, { width, rgba }) {
  const image = new ImageData(new Uint8ClampedArray(rgba), width);
  const canvas = Object.assign(find(id, HTMLCanvasElement), { width, height: image.height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
