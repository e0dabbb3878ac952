// The bytes from which a session opens.

/**
 * @typedef {{key: string, size: number}} FileName
 * @typedef {FileName & {read(): Promise<Uint8Array>}} StoredFile
 * @typedef {{threads: number, sessions: {wish: Wish<FileName>, bytes: Uint8Array[]}[]}} Early
 */

/**
 * A session: its graph's shards, and the name and shards of each file of external weights.
 * @template File
 * @typedef {[graph: File[], data: [string, File[]][], optimize: boolean, profiled: boolean]} Wish
 */

/**
 * A site's model, read on one thread so that another can open it.
 * @param {import("./site-data.js").ModelEntry} model
 * @param {StoredFile[]} files
 * @returns {Promise<Early["sessions"]>}
 */
export async function readSessions({ stages }, files) {
  const names = files.map(({ key, size }) => ({ key, size }));
  const sessions = [];
  for (const stage of stages) {
    sessions.push({ wish: wishFor(stage, names), bytes: await readFiles(wishFor(stage, files)) });
  }
  return sessions;
}

/**
 * @template File
 * @param {import("./site-data.js").ModelEntry["stages"][0]} stage
 * @param {File[]} files
 * @returns {Wish<File>}
 */
function wishFor({ graph, data, optimize }, files) {
  const shardsAt = (/** @type {number[]} */ places) => places.map((place) => files[place]);
  return [shardsAt(graph), data.map(([name, places]) => [name, shardsAt(places)]), optimize, false];
}

/**
 * One by one, because checking a file takes a copy of it.
 * @param {Wish<StoredFile>} wish
 * @returns {Promise<Uint8Array[]>} The graph, and then each file of weights.
 */
export async function readFiles([graph, data]) {
  const files = [];
  for (const shards of [graph, ...data.map(([, shards]) => shards)]) files.push(await readJoined(shards));
  return files;
}

/**
 * Sessions share files, and a copy that is not yet collected would lie beside the new one.
 * @type {WeakMap<StoredFile, WeakRef<Uint8Array>>}
 */
const lastRead = new WeakMap();

/** @param {StoredFile[]} shards */
async function readJoined(shards) {
  if (shards.length === 1) {
    const bytes = lastRead.get(shards[0])?.deref() ?? (await shards[0].read());
    lastRead.set(shards[0], new WeakRef(bytes));
    return bytes;
  }
  const joined = new Uint8Array(shards.reduce((sum, shard) => sum + shard.size, 0));
  let at = 0;
  for (const shard of shards) {
    joined.set(await shard.read(), at);
    at += shard.size;
  }
  return joined;
}
