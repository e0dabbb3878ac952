// Calling a worker's functions from its page, one at a time.

/** @returns {(name: string, args: object, onEvent?: (event: any) => void) => Promise<any>} */
export function startWorker(url) {
  const worker = new Worker(url, { type: "module" });
  const broken = new Promise((_, reject) => {
    worker.onerror = (event) => reject(new Error(`${url} failed: ${event.message}`));
  });
  return (name, args, onEvent) => {
    const answered = new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => {
        if ("event" in data) onEvent(data.event);
        else if ("error" in data) reject(new Error(data.error));
        else resolve(data.result);
      };
    });
    worker.postMessage({ name, args });
    return Promise.race([answered, broken]);
  };
}

/** @param {Record<string, (args: any, emit: (event: any) => void) => Promise<any>>} functions */
export function answerCalls(functions) {
  self.onmessage = async ({ data: { name, args } }) => {
    try {
      postMessage({ result: await functions[name](args, (event) => postMessage({ event })) });
    } catch (error) {
      postMessage({ error: String(error?.stack ?? error) });
    }
  };
}

/** Seconds. */
export const now = () => performance.now() / 1000;
