/** How a result says that it is not whole. */

const REASONS = {
  writing: "it is being written in another tab, or that tab was closed",
  stopped: "you stopped it",
  replaced: "other work took its place",
  failed: "an error ended it",
  left: "the page was reloaded or closed",
  length: "it reached its length limit, which “Longest answer” in Settings raises",
};

/** @typedef {keyof typeof REASONS} Unfinished */

/** @param {Unfinished | undefined} reason */
export const unfinishedNote = (reason) => (reason ? `Unfinished: ${REASONS[reason]}.` : "");
