// An encoder and its decoder read the same embedding table, which is a quarter of a small model or more.
// So the session that opens later borrows the other's copy.

import { wasm } from "./ort-heap.js";
import { createValue } from "./ort-tensors.js";

/**
 * @typedef {import("./ort-files.js").FileName} FileName
 * @typedef {{name: string, file: FileName, data: number, dims: number[], owner: SessionTables}} Offer
 */

const UINT8 = 2;

/** @type {Offer[]} */
let offers = [];

export const countBorrowed = () => offers.reduce((count, { owner }) => count + owner.borrowers, 0);

/** What one session lends and borrows. */
export class SessionTables {
  #files;
  /** @type {{tensor: number, offer: Offer}[]} */
  #borrowed = [];
  borrowers = 0;
  /** Set once the session is closed. @type {(() => void) | undefined} */
  #release;

  /** @param {[string, FileName[]][]} data its external weights: each file's name and shards */
  constructor(data) {
    this.#files = new Map(data.map(([name, shards]) => [name, shards[0]]));
  }

  /** @returns {[string, number][]} The name and tensor of each of its tables that an open session has. */
  borrow() {
    for (const offer of offers.filter(({ name, file }) => file === this.#fileOf(name))) {
      const { data, dims, owner } = offer;
      this.#borrowed.push({ tensor: createValue({ type: UINT8, dims, data }), offer });
      owner.borrowers++;
    }
    return this.#borrowed.map(({ tensor, offer }) => [offer.name, tensor]);
  }

  /** @param {string} name @param {{data: number, dims: number[]}} table */
  offer(name, table) {
    const file = this.#fileOf(name);
    if (!file || offers.some((offer) => offer.name === name && offer.file === file)) return;
    offers.push({ name, file, ...table, owner: this });
  }

  /** @param {() => void} release Frees the session, once no other reads its tables. */
  close(release) {
    this.#release = release;
    this.#releaseIfUnused();
  }

  #releaseIfUnused() {
    if (this.borrowers || !this.#release) return;
    offers = offers.filter(({ owner }) => owner !== this);
    this.#release();
    for (const { tensor, offer } of this.#borrowed) {
      wasm._OrtReleaseTensor(tensor);
      offer.owner.borrowers--;
      offer.owner.#releaseIfUnused();
    }
  }

  /** The converter names a weight after its place: `FILE@OFFSET`. @param {string} name */
  #fileOf(name) {
    return this.#files.get(name.split("@")[0]);
  }
}
