/** The Chat tab. The page holds the conversation, and sends all of it with each turn. */

import { rest, run } from "./activity.js";
import { box, button, find, followEnd, make, setText } from "./dom.js";
import { ModelPicker } from "./models.js";
import { hideNotice, showNotice } from "./notices.js";
import { keepField, Saved } from "./saved.js";
import { settingsOf } from "./settings.js";
import { copyText } from "./transfer.js";

/** @typedef {{role: "user" | "assistant", content: string}} Message */

const log = box("chat-log");
const input = find("chat-input", HTMLTextAreaElement);
const picker = new ModelPicker("chat");
const saved = new Saved("localStorage", "chat", /** @type {Message[]} */ ([]));

let messages = saved.read();
let replying = false;

/**
 * Enter submits, and Shift+Enter starts a new line.
 * @param {HTMLTextAreaElement} field
 * @param {() => void} submit
 */
function onEnter(field, submit) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  });
}

/**
 * @param {Message} message
 * @param {number} index
 */
function drawMessage({ role, content }, index) {
  const text = make("p", { dir: "auto" }, content);
  const speaker = make("span", { className: "unseen" }, role === "user" ? "You:" : "Model:");
  const actions = make("div", { className: "bar" });
  const row = make("div", { className: `message ${role}` }, speaker, text, actions);
  if (role === "user") actions.append(make("button", { onclick: () => edit(row, index) }, "Edit"));
  else actions.append(make("button", { onclick: () => copyText(text) }, "Copy"));
  if (index === messages.length - 1) {
    const history = messages.slice(0, role === "user" ? index + 1 : index);
    const label = role === "user" ? "Send again" : "Regenerate";
    actions.append(make("button", { onclick: () => reply(history, true) }, label));
  }
  return row;
}

/**
 * Rows before `start` stay as they are, so that a screen reader announces only what is new.
 * @param {number} start
 */
function drawFrom(start) {
  const first = Math.max(0, Math.min(start, log.children.length));
  const hadFocus = log.contains(document.activeElement);
  for (const row of [...log.children].slice(first)) row.remove();
  log.append(...messages.slice(first).map((message, place) => drawMessage(message, first + place)));
  if (hadFocus && !log.contains(document.activeElement)) input.focus();
  button("chat-clear").disabled = !messages.length;
}

/**
 * @param {HTMLElement} row
 * @param {number} index
 */
function edit(row, index) {
  const field = make("textarea", { className: "boxed", ariaLabel: "Edit your message", spellcheck: false });
  const send = () =>
    field.value.trim() && reply([...messages.slice(0, index), { role: "user", content: field.value }]);
  const cancel = () => {
    const restored = drawMessage(messages[index], index);
    row.replaceWith(restored);
    restored.querySelector("button")?.focus();
  };
  const actions = [
    make("button", { onclick: cancel }, "Cancel"),
    make("button", { onclick: send }, "Send from here"),
  ];
  field.value = messages[index].content;
  onEnter(field, send);
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Escape") return;
    event.preventDefault(); // or it would also stop the job
    cancel();
  });
  row.replaceChildren(field, make("div", { className: "bar" }, ...actions));
  field.focus();
}

/**
 * @param {Message[]} history ends with the person's message
 * @param {boolean} [again] whether a different answer is wanted
 */
function reply(history, again = false) {
  /** @type {Message} */
  const answer = { role: "assistant", content: "" };
  /** @type {Node} */
  let text;
  const before = messages;
  let refused = false;
  void run({
    tab: "chat",
    doing: "Writing…",
    onStart() {
      replying = true;
      hideNotice("cleared");
      log.ariaBusy = "true";
      messages = history.filter(({ content }) => content);
      saved.write(messages);
      messages.push(answer);
      drawFrom(messages.length - 3);
      text = log.lastElementChild?.querySelector("p") ?? new Text();
      log.scrollTop = log.scrollHeight;
    },
    async work({ call }) {
      const request = {
        model: picker.value,
        messages: messages.slice(0, -1),
        again,
        settings: settingsOf("chat"),
      };
      const { notes } = await call("page.conversation.reply", request, (event) => {
        answer.content += event.text;
        followEnd(log, () => setText(text, answer.content));
      }).catch((error) => {
        refused = !again && error.name === "InputTooLongError";
        throw error;
      });
      return ["Answered.", ...notes].join(" ");
    },
    onEnd() {
      replying = false;
      log.ariaBusy = "false";
      if (refused) {
        // Left in the conversation, it would push all earlier turns out of the model's sight.
        input.value = [history.at(-1)?.content, input.value].filter(Boolean).join("\n\n");
        messages = before.filter(({ content }) => content);
        drawFrom(history.length - 2);
      } else if (!answer.content) {
        messages.pop();
        drawFrom(messages.length - 1);
      }
      saved.write(messages);
    },
  });
}

function send() {
  if (!input.value.trim()) return input.focus();
  reply([...messages, { role: "user", content: input.value }]);
  input.value = "";
}

/** @param {Message[]} conversation */
function replaceAll(conversation) {
  hideNotice("cleared");
  messages = conversation;
  saved.write(messages);
  input.focus();
  drawFrom(0);
}

function clear() {
  if (replying) rest("chat");
  const cleared = messages;
  replaceAll([]);
  showNotice("cleared", "The conversation is cleared.", {
    action: { label: "Undo", run: () => replaceAll(cleared) },
  });
}

export function startChat() {
  keepField(input);
  drawFrom(0);
  onEnter(input, send);
  box("chat-form").addEventListener("submit", (event) => {
    event.preventDefault();
    send();
  });
  button("chat-clear").addEventListener("click", clear);
  saved.onChange(() => {
    if (replying) return;
    hideNotice("cleared");
    messages = saved.read();
    drawFrom(0);
  });
  addEventListener("pagehide", () => replying && saved.write(messages.filter(({ content }) => content)));
}

export function showChatEnd() {
  log.scrollTop = log.scrollHeight;
}
