"""The page's scripts under Node.js, which starts far faster than a browser."""

import json
import shutil
import subprocess
from contextlib import contextmanager

from inkhorn.site.files import WEB

# Reads one expression a line, and writes its value or its error.
RUNNER = """
import { createInterface } from "node:readline";
globalThis.navigator ??= {};
ArrayBuffer.prototype.transfer ??= function (size) {
  const moved = new Uint8Array(size);
  moved.set(new Uint8Array(this).subarray(0, size));
  return moved.buffer;
};
const load = (path) => import(`./${path}.js`);
for await (const line of createInterface({ input: process.stdin })) {
  const job = eval(`(async () => ${JSON.parse(line)})()`);
  const answer = await job.then((value) => ({ value }), ({ name, message }) => ({ name, message }));
  console.log(JSON.stringify(answer));
}
"""
# For the downloader alone: no wait before a retry, and a test may set `stallMs`.
QUICK_TIMERS = """
const setTimeout = (run, ms) => globalThis.setTimeout(run, ms === STALL_MS ? (globalThis.stallMs ?? ms) : 0);
"""


class ScriptError(Exception):
    pass


@contextmanager
def node_bridge(folder):
    """Gives a function that evaluates an expression, in which `load("bridge/NAME")` imports a module."""
    for part in ("bridge", "engine"):
        shutil.copytree(WEB / part, folder / part)
    (folder / "bridge/site-data.js").write_text("export default { models: [] };")
    with (folder / "bridge/download.js").open("a") as script:
        script.write(QUICK_TIMERS)
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "runner.js").write_text(RUNNER)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["node", folder / "runner.js"], **pipes) as node:

        def evaluate(expression):
            print(json.dumps(expression), file=node.stdin, flush=True)
            answer = json.loads(node.stdout.readline())
            if "message" in answer:
                raise ScriptError(f"{answer['name']}: {answer['message']}")
            return answer.get("value")

        try:
            yield evaluate
        finally:
            node.kill()
