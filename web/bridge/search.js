// Finding bytes in a stored file. Python's memory never shrinks, so a graph is not copied there for this.

/**
 * @param {{read(): Promise<Uint8Array>}} file
 * @param {string} request JSON: the markers, each a list of at least two bytes
 * @param {number} length
 * @returns {Promise<string>} JSON: for each marker, the `length` bytes after each of its places
 */
export async function search(file, request, length) {
  /** @type {number[][]} */
  const markers = JSON.parse(request);
  const bytes = await file.read();
  const starts = new Uint8Array(1 << 16);
  for (const [first, second] of markers) starts[(first << 8) | second] = 1;
  /** @type {number[][][]} */
  const tails = markers.map(() => []);
  for (let at = nextStart(bytes, starts, 0); at >= 0; at = nextStart(bytes, starts, at + 1)) {
    markers.forEach((marker, index) => {
      if (!marker.every((byte, offset) => bytes[at + offset] === byte)) return;
      tails[index].push([...bytes.subarray(at + marker.length, at + marker.length + length)]);
    });
  }
  return JSON.stringify(tails);
}

/**
 * @param {Uint8Array} bytes
 * @param {Uint8Array} starts by pair of bytes, whether a marker starts with it
 * @param {number} from
 */
function nextStart(bytes, starts, from) {
  for (let at = from; at < bytes.length - 1; at++) {
    if (starts[(bytes[at] << 8) | bytes[at + 1]]) return at;
  }
  return -1;
}
