"""Using the Chat and Prompt tabs, and halting a reply half way however fast the machine is."""

import json

SAVED_CHAT = "JSON.parse(localStorage['inkhorn:/:chat'])"

# After `holdNext = true`, the worker's messages wait behind the next piece of text until `release()`.
HOLDER = """
const { set } = Object.getOwnPropertyDescriptor(Worker.prototype, "onmessage");
let waiting;
Object.defineProperty(Worker.prototype, "onmessage", {
  set(receive) {
    set.call(this, (message) => {
      if (waiting) return waiting.push(() => receive(message));
      receive(message);
      if (window.holdNext && message.data.event?.text?.trim()) [window.holdNext, waiting] = [false, []];
    });
  },
});
window.isHeld = () => waiting !== undefined;
window.release = () => {
  const deliveries = waiting;
  waiting = undefined;
  for (const deliver of deliveries) deliver();
};
"""


async def say(visitor, text):
    await visitor.find("#chat-input").fill(text)
    await visitor.keyboard.press("Enter")


async def messages(visitor):
    """The text of each message, as it is drawn now."""
    return await visitor.find(".message.user p, .reply").all_text_contents()


async def conversation(visitor):
    await visitor.wait()
    return await messages(visitor)


async def saved_messages(visitor):
    return [message["content"] for message in (await visitor.page.evaluate(SAVED_CHAT))["value"]]


async def half_way(visitor, action):
    """Start a reply with `action`, and leave it after its first word. The page needs `HOLDER`."""
    await visitor.page.evaluate("window.holdNext = true")
    await action
    await visitor.page.wait_for_function("() => isHeld()")


async def release(visitor):
    await visitor.page.evaluate("release()")


async def store(page, area, name, value):
    """Save a value in format 1."""
    entry = [area, f"inkhorn:/:{name}", json.dumps({"format": 1, "value": value})]
    await page.evaluate("([area, key, text]) => window[area].setItem(key, text)", entry)
