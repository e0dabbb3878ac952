// Gives the benchmark `side`: Inkhorn's engine, or the worker that the query names.
import { startWorker } from "./calls.js";

const name = location.search.slice(1);

function inkhorn() {
  const connecting = import("../site/inkhorn.js").then(({ connect }) => connect());
  return {
    python: async (code) => (await connecting).python(code),

    /** The text, or the name of the error. `abortAfter` counts chunks, and 0 aborts without waiting for one. */
    async stream({ model, prompt, options, abortAfter }) {
      const engine = await connecting;
      const stop = new AbortController();
      const chunks = [];
      if (abortAfter === 0) setTimeout(() => stop.abort());
      try {
        for await (const chunk of engine.stream(model, prompt, { ...options, signal: stop.signal })) {
          if (chunks.push(chunk.text) === abortAfter) stop.abort();
        }
        return { text: chunks.join(""), error: null };
      } catch (error) {
        return { text: chunks.join(""), error: error.name };
      }
    },
  };
}

globalThis.side = name === "inkhorn" ? inkhorn() : { call: startWorker(`${name}-worker.js`) };
