// Put into either side's page: types a sentence as soon as there is a field, and notes when it is translated.
globalThis.firstSentenceSeconds = new Promise((resolve, reject) => {
  addEventListener("DOMContentLoaded", () => {
    const source = document.querySelector("[data-testid=source]");
    const target = document.querySelector("[data-testid=target]");
    if (!source) return;
    new MutationObserver(() => {
      if (target.textContent.trim() && document.body.dataset.state === "ready")
        resolve(performance.now() / 1000);
      if (document.body.dataset.state === "error") reject(new Error("The page shows an error."));
    }).observe(document.body, {
      subtree: true,
      childList: true,
      characterData: true,
      attributeFilter: ["data-state"],
    });
    source.value = "The committee will publish its report in the spring.";
    source.dispatchEvent(new Event("input", { bubbles: true }));
  });
});
