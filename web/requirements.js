// A classic script in old syntax, so that it runs where the page's modules cannot, and says why they do not.
(function () {
  /** @param {string} message */
  function refuse(message) {
    var status = document.querySelector('[data-testid="status"]') || document.body;
    status.textContent = message;
    document.body.setAttribute("data-state", "error");
  }

  /** @type {string | undefined} */
  var failure;
  window.addEventListener(
    "error",
    function (event) {
      if (event.target instanceof HTMLScriptElement) {
        failure = "Part of this page could not be loaded. Check the network and reload.";
      }
    },
    true
  );

  window.addEventListener("load", function () {
    if (location.protocol === "file:") {
      refuse(
        'This page needs a web server. In its folder, run "inkhorn serve ." or "python -m http.server".'
      );
    } else if (!window.WebAssembly || !window.Promise.withResolvers || !window.Intl.Segmenter) {
      refuse("This browser is too old for Inkhorn. Update it, or use a current Chrome, Edge or Firefox.");
    } else if (failure) {
      refuse(failure);
    }
  });
})();
