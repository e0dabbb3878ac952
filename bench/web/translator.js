// The peer's page for the visits. The fragment holds its settings.
import { startWorker } from "./calls.js";

const call = startWorker("transformers-worker.js");
const loading = call("load", JSON.parse(decodeURIComponent(location.hash.slice(1))));
const source = document.querySelector("[data-testid=source]");
const target = document.querySelector("[data-testid=target]");

source.addEventListener("input", async () => {
  try {
    await loading;
    await call("stream", { sentence: source.value }, (text) => target.append(text));
    Object.assign(document.body.dataset, { state: "ready", offline: "ready" });
  } catch (error) {
    document.body.dataset.state = "error";
    throw error;
  }
});
