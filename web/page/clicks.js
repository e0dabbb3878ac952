/** A field reports its change when the mouse goes down elsewhere. Redrawing then would swallow that click. */

let pressed = false;
/** @type {(() => void)[]} */
const waiting = [];

function release() {
  pressed = false;
  for (const action of waiting.splice(0)) action();
}

/** @param {() => void} action runs at once, or when the click that has begun is over */
export function afterClick(action) {
  if (pressed) waiting.push(action);
  else action();
}

// A tap sends these mouse events too. An open list of options keeps the release to itself.
addEventListener("mousedown", ({ target }) => (pressed = !(target instanceof HTMLSelectElement)), true);
addEventListener("mouseup", () => setTimeout(release), true);
for (const type of ["click", "dragend", "contextmenu", "keydown"]) addEventListener(type, release);
