// Which way a language is written, for the site's page and for other people's.

/** @param {string} code */
export function textDirection(code) {
  try {
    return /^(Arab|Hebr|Syrc|Thaa)$/.test(new Intl.Locale(code).maximize().script ?? "") ? "rtl" : "ltr";
  } catch {
    return "auto";
  }
}
