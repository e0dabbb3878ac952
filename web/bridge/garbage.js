// Weights pass through JavaScript as large buffers, and an idle thread would keep them for minutes.

// Twice the growth at which V8 starts to collect. Nothing writes to it, so it takes no real memory.
const PRESSURE_BYTES = 128e6;
// What is made during one collection survives it.
const DELAYS_MS = [0, 300, 1500];

/** @type {ReturnType<typeof setTimeout>[]} */
let timers = [];

/** Prompt the garbage collector. Detaching a buffer frees nothing once a web API has seen it. */
export function collectSoon() {
  timers.forEach(clearTimeout);
  timers = DELAYS_MS.map((delay) => setTimeout(press, delay));
}

function press() {
  try {
    new ArrayBuffer(PRESSURE_BYTES);
  } catch {
    // The browser has collected before it refused.
  }
}
