// wllama's side of the chat workloads.
import { Wllama } from "../npm/node_modules/@wllama/wllama/esm/index.js";
import { answerCalls, now } from "./calls.js";

const GREEDY = { temperature: 0, top_k: 1, cache_prompt: false };

const wllama = new Wllama(
  { default: "/npm/node_modules/@wllama/wllama/esm/wasm/wllama.wasm" },
  { suppressNativeLog: true },
);

async function load({ url, threads }) {
  wllama.setCompat(null); // its fallback comes from a CDN
  const weights = await (await fetch(url)).blob();
  await wllama.loadModel([weights], { n_threads: threads, n_ctx: 1024, n_gpu_layers: 0, n_parallel: 1 });
  if (wllama.getNumThreads() !== threads)
    throw new Error(`wllama runs on ${wllama.getNumThreads()} threads.`);
}

/** From the first token to the last, by llama.cpp's own clock, which leaves out its messages to us. */
async function decode({ questions, tokens }) {
  const total = { seconds: 0, tokens: 0, sample: "" };
  for (const content of questions) {
    const messages = [{ role: "user", content }];
    const { timings, choices } = await wllama.createChatCompletion({
      messages,
      max_tokens: tokens,
      ...GREEDY,
    });
    total.seconds += timings.predicted_ms / 1000;
    total.tokens += timings.predicted_n - 1;
    total.sample = choices[0].message.content;
  }
  return total;
}

async function prefill({ prompt }) {
  const start = now();
  const { timings, choices } = await wllama.createCompletion({ prompt, max_tokens: 1, ...GREEDY });
  if (timings.cache_n) throw new Error(`wllama reused ${timings.cache_n} tokens of the prompt.`);
  return { seconds: now() - start, tokens: timings.prompt_n, sample: choices[0].text };
}

answerCalls({ load, decode, prefill });
