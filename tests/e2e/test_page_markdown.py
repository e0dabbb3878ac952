"""A chat reply's Markdown is drawn, and nothing in it runs, loads or goes missing."""

from playwright.async_api import expect

from tests.support.browsers import open_blank
from tests.support.chatting import store
from tests.support.visitor import revisiting

REPLY = """# Steps

3. **Mix** `a < b`
4. See [the manual](https://example.org/a)

```python
print("<b>")
```

| Name | Cost |
|---|--:|
| Tea | 2 |
"""
HOSTILE = """<img src=x onerror=alert(1)> <script>alert(2)</script> ![cat](https://example.org/cat.png) ![]()
[a](javascript:alert(3)) [b](JaVa&#x53;cript:alert(4)) <data:text/html,x>
[c](//example.org) [d](#/python) [e]()

[note]: https://example.org/note
"""
DEEP = ["> " * 5000 + "end", "- " * 200 + "end", "*a " * 3000 + "end" + "*" * 3000, "[" * 20_000 + "end"]
HUGE = ["|a" * 300 + "\n" + "|-" * 300 + "\n" + "x\n" * 300, "**b** " * 20_000]
# Every beginning of the text, drawn over the one before, must look as it does when drawn afresh.
STREAM = """async (text) => {
  const { drawMarkdown, loadMarkdown } = await import("/source/page/markdown.js");
  await loadMarkdown();
  const grown = document.createElement("div"), buttons = new Set(), wrong = [];
  for (let end = 0; end <= text.length; end++) {
    const fresh = document.createElement("div");
    for (const host of [grown, fresh]) drawMarkdown(host, text.slice(0, end));
    if (!grown.isEqualNode(fresh)) wrong.push(end);
    for (const button of grown.querySelectorAll("button")) buttons.add(button);
  }
  return { wrong, buttons: buttons.size };
}"""


async def test_markdown_is_drawn_safely_and_offline(browser, chat_site_url):
    async with revisiting(browser, chat_site_url) as visitor:
        await visitor.wait_until_stored()
        other = await open_blank(visitor.context, chat_site_url)
        await visitor.context.set_offline(True)
        chat = [
            {"role": role, "content": content}
            for text in (REPLY, HOSTILE, *DEEP, *HUGE)
            for role, content in [("user", "**Why?**"), ("assistant", text)]
        ]
        await store(other, "localStorage", "chat", chat)
        await other.close()
        await visitor.go_to("Chat")
        reply, hostile = visitor.find(".reply").nth(0), visitor.find(".reply").nth(1)
        await expect(reply.locator("ol[start='3'] li")).to_have_text(["Mix a < b", "See the manual"])
        await expect(reply.locator("h3, strong, td")).to_have_text(["Steps", "Mix", "Tea", "2"])
        await expect(visitor.find(".message.user p").first).to_have_text("**Why?**")
        for name, copied in [("Copy code", 'print("<b>")'), ("Copy", REPLY)]:
            await visitor.button(name).first.click()
            assert await visitor.page.evaluate("navigator.clipboard.readText()") == copied

        tags = await hostile.locator("*").evaluate_all("(all) => all.map((each) => each.localName)")
        assert set(tags) <= {"p", "a", "span"}
        await expect(hostile.locator("a")).to_have_text(["Image: cat"])
        await expect(hostile).to_contain_text("<script>alert(2)</script>")
        await expect(hostile).to_contain_text("[note]: https://example.org/note")
        assert not [url for url in visitor.requests if "example.org" in url]
        assert (await visitor.find(".reply").all_text_contents())[2:] == [*DEEP, *HUGE]
        await visitor.serve_sources()
        assert await visitor.page.evaluate(STREAM, REPLY + HOSTILE) == {"wrong": [], "buttons": 1}
