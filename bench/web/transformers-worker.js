// transformers.js's side of the workloads. It gets its sentences ready split.
import {
  AutoConfig,
  AutoModelForCausalLM,
  AutoModelForSeq2SeqLM,
  AutoTokenizer,
  StoppingCriteria,
  env,
} from "../npm/node_modules/@huggingface/transformers/dist/transformers.min.js";
import { answerCalls, now } from "./calls.js";

const TRANSLATE = "translate English to German: ";
const SUMMARY_TOKENS = 200; // as in Inkhorn
const GREEDY = { do_sample: false, num_beams: 1 };

let model, tokenizer;

async function load({ model: name, dtype, build, threads }) {
  const stem = `ort-wasm-simd-threaded${build === "plain" ? "" : `.${build}`}`;
  const runtime = new URL(`../npm/node_modules/onnxruntime-web/dist/${stem}`, import.meta.url);
  Object.assign(env, { allowRemoteModels: false, allowLocalModels: true, localModelPath: "/models/" });
  env.backends.onnx.wasm.wasmPaths = { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` };
  env.backends.onnx.wasm.numThreads = threads;
  const config = await AutoConfig.from_pretrained(name);
  const kind = config.is_encoder_decoder ? AutoModelForSeq2SeqLM : AutoModelForCausalLM;
  [tokenizer, model] = await Promise.all([
    AutoTokenizer.from_pretrained(name),
    kind.from_pretrained(name, { config, dtype, device: "wasm" }),
  ]);
}

/** Without a limit, one row that loops would hold up its whole batch. */
async function generate(prompts, options = {}) {
  const inputs = tokenizer(prompts, { padding: true });
  const ids = await model.generate({
    ...inputs,
    ...GREEDY,
    max_new_tokens: 2 * inputs.input_ids.dims[1],
    ...options,
  });
  const rows = model.config.is_encoder_decoder ? ids.tolist().map(untilEnd) : ids;
  return tokenizer.batch_decode(rows, { skip_special_tokens: true });
}

/** Rows of a batch write on after their end token. */
function untilEnd(ids) {
  const end = ids.indexOf(BigInt(model.config.eos_token_id));
  return end < 0 ? ids : ids.slice(0, end);
}

async function timeEach(prompts, options) {
  const start = now();
  const texts = [];
  for (const prompt of prompts) texts.push(...(await generate([prompt], options)));
  return answer(start, texts);
}

function answer(start, texts) {
  const seconds = now() - start;
  const tokens = texts.reduce((sum, text) => sum + tokenizer.encode(text).length, 0);
  return { seconds, tokens, sample: texts.at(-1).slice(-200) };
}

/** Calls `listener` with each new token. A streamer's first call has the prompt. */
function streamer(listener) {
  let calls = 0;
  return { put: ([ids]) => calls++ && listener(ids), end() {} };
}

const oneByOne = ({ sentences }) => timeEach(sentences.map((sentence) => TRANSLATE + sentence));

/** The library ends a batch only when all rows write the end token at once. This ends it with the last row. */
class EveryRowHasEnded extends StoppingCriteria {
  _call(rows) {
    return rows.map((ids) => ids.includes(BigInt(model.config.eos_token_id)));
  }
}

/** In length-sorted batches. Once `patience` seconds have passed, it gives up. */
async function wholeText({ sentences, batch, patience, mended }) {
  const options = mended ? { stopping_criteria: new EveryRowHasEnded() } : {};
  const start = now();
  const prompts = sentences
    .map((sentence) => ({ text: TRANSLATE + sentence, length: tokenizer.encode(sentence).length }))
    .sort((one, other) => one.length - other.length)
    .map(({ text }) => text);
  const texts = [];
  for (let at = 0; at < prompts.length; at += batch) {
    texts.push(...(await generate(prompts.slice(at, at + batch), options)));
    if (patience && now() - start > patience + 0.01) break;
  }
  return answer(start, texts);
}

async function fixedLength({ sentences, tokens }) {
  const start = now();
  let count = 0;
  const options = () => ({ max_new_tokens: tokens, streamer: streamer(() => count++) });
  const texts = [];
  for (const sentence of sentences) texts.push(...(await generate([sentence], options())));
  return { ...answer(start, texts), tokens: count };
}

function typing({ sentences }) {
  const typed = sentences.flatMap((sentence) =>
    sentence.split(/\s+/).map((_, index, words) => words.slice(0, index + 1).join(" ")),
  );
  return oneByOne({ sentences: typed });
}

function summaries({ articles }) {
  return timeEach(
    articles.map((article) => `summarize: ${article}`),
    { max_new_tokens: SUMMARY_TOKENS },
  );
}

/** From the first token to the last. */
async function decode({ questions, tokens }) {
  const total = { seconds: 0, tokens: 0, sample: "" };
  for (const content of questions) {
    const settings = { add_generation_prompt: true, tokenize: false };
    const prompt = tokenizer.apply_chat_template([{ role: "user", content }], settings);
    const times = [];
    const [text] = await generate([prompt], {
      max_new_tokens: tokens,
      streamer: streamer(() => times.push(now())),
    });
    total.seconds += times.at(-1) - times[0];
    total.tokens += times.length - 1;
    total.sample = text.slice(-200);
  }
  return total;
}

async function prefill({ prompt }) {
  const start = now();
  await generate([prompt], { max_new_tokens: 1 });
  return answer(start, [prompt]);
}

async function stream({ sentence }, emit) {
  await generate([TRANSLATE + sentence], { streamer: streamer((ids) => emit(tokenizer.decode(ids))) });
}

answerCalls({
  load,
  one_by_one: oneByOne,
  generate_each: oneByOne,
  fixed_length: fixedLength,
  whole_text: wholeText,
  typing,
  summaries,
  decode,
  prefill,
  stream,
});
