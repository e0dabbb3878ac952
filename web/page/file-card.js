/** The card that names the open file. */

import { icon, make } from "./dom.js";
import { formatSize } from "./format.js";

// By Python's names.
const ENCODINGS = {
  "utf-8": "Unicode (UTF-8)",
  "utf-16-le": "Unicode (UTF-16 LE)",
  "utf-16-be": "Unicode (UTF-16 BE)",
  "windows-1252": "Western European (Windows-1252)",
  "mac-roman": "Western European (Mac)",
  "windows-1250": "Central European (Windows-1250)",
  "iso-8859-2": "Central European (ISO 8859-2)",
  "windows-1257": "Baltic (Windows-1257)",
  "windows-1254": "Turkish (Windows-1254)",
  "windows-1253": "Greek (Windows-1253)",
  "windows-1251": "Cyrillic (Windows-1251)",
  "koi8-r": "Cyrillic (KOI8-R)",
  "windows-1255": "Hebrew (Windows-1255)",
  "windows-1256": "Arabic (Windows-1256)",
  "windows-1258": "Vietnamese (Windows-1258)",
  cp874: "Thai (Windows-874)",
  gb18030: "Simplified Chinese (GB 18030)",
  big5: "Traditional Chinese (Big5)",
  cp932: "Japanese (Shift JIS)",
  cp949: "Korean (Windows-949)",
};

/**
 * @param {HTMLElement} card
 * @param {import("./source.js").OpenFile | undefined} file
 * @param {{onClose: () => void, onEncoding: (encoding: string) => void}} actions
 */
export function drawFileCard(card, file, { onClose, onEncoding }) {
  card.hidden = !file;
  if (!file) return card.replaceChildren();
  const hint = `${formatSize(file.size)} · Typing below closes the file`;
  const words = make("div", {}, make("p", {}, file.name), make("p", { className: "hint" }, hint));
  if (file.encoding !== undefined) {
    const options = Object.entries({ "": "Encoding…", ...ENCODINGS }).map(([value, text]) =>
      make("option", { value, selected: value === file.encoding }, text),
    );
    const select = make("select", { ariaLabel: "Encoding" }, ...options);
    select.addEventListener("change", () => onEncoding(select.value));
    words.append(select);
  }
  const close = make(
    "button",
    { className: "push", ariaLabel: "Close the file", onclick: onClose },
    icon("close"),
  );
  card.replaceChildren(icon("file"), words, close);
}
