/** Where the last request's time went. */

import { activity } from "./activity.js";
import { liveEngine } from "./connection.js";
import { box, button, find, make, makeSvg, setText } from "./dom.js";
import { errorMessage, formatMilliseconds, formatPercent } from "./format.js";
import { saveFile } from "./transfer.js";

/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {number} runs
 * @property {number} milliseconds
 * @property {[number, number][]} bars start and width, as shares of the request
 */

const panel = find("timeline", HTMLDetailsElement);

/** @param {Lane} lane */
function drawLane({ name, bars }) {
  const outline = bars.map(([start, width]) => `M${start} 0h${width}v1h${-width}z`).join("");
  const chart = makeSvg(
    "svg",
    { viewBox: "0 0 1 1", preserveAspectRatio: "none" },
    makeSvg("path", { d: outline }),
  );
  return [make("span", {}, name), chart];
}

/** @param {{note: string, milliseconds: number, lanes: Lane[]}} timeline */
function draw({ note, milliseconds, lanes }) {
  const ticks = [0, milliseconds / 2, milliseconds].map((tick) => make("span", {}, formatMilliseconds(tick)));
  const rows = lanes.map((lane) => {
    const cells = [
      `${lane.runs}`,
      formatMilliseconds(lane.milliseconds),
      formatPercent(lane.milliseconds / milliseconds),
    ];
    return make(
      "tr",
      {},
      make("th", { scope: "row" }, lane.name),
      ...cells.map((cell) => make("td", {}, cell)),
    );
  });
  setText(box("timeline-note"), note);
  box("timeline-chart").replaceChildren(
    ...lanes.flatMap(drawLane),
    make("div", { className: "axis hint" }, ...ticks),
  );
  box("timeline-rows").replaceChildren(...rows);
  box("timeline-chart").hidden =
    box("timeline-table").hidden =
    button("timeline-save").disabled =
      !lanes.length;
}

/**
 * @param {string} handler
 * @param {(answer: any) => void} use
 */
async function ask(handler, use) {
  try {
    const engine = await liveEngine();
    if (engine) use(await engine.call(handler, {}));
  } catch (error) {
    draw({ note: errorMessage(error), milliseconds: 0, lanes: [] });
  }
}

export function startTimeline() {
  const refresh = () => panel.open && ask("page.timeline.last", draw);
  panel.addEventListener("toggle", refresh);
  activity.addEventListener("idle", refresh);
  button("timeline-save").addEventListener("click", () =>
    ask("page.timeline.download", (data) => saveFile("inkhorn-trace.json", data)),
  );
}
