const preferred = navigator.languages.find((tag) => /^(en|zh)\b/.test(tag)) ?? "en";
const chinese = preferred.startsWith("zh");

/** The locale for numbers and dates, which keeps an English reader's regional habits. */
export const locale = chinese ? "zh-CN" : preferred;

/**
 * Picks the reader's language. The types make a missing translation an error.
 * @template Texts
 * @param {Texts} en
 * @param {NoInfer<Texts>} zh
 */
export function inReadersLanguage(en, zh) {
  return chinese ? zh : en;
}

/**
 * Fills in the markup: `data-text` names an element's text, and `data-label` its accessible name.
 * @param {Record<string, unknown>} texts
 */
export function translatePage(texts) {
  document.documentElement.lang = locale;
  for (const target of document.querySelectorAll("[data-text]")) {
    target.textContent = String(texts[target.getAttribute("data-text") ?? ""]);
  }
  for (const target of document.querySelectorAll("[data-label]")) {
    target.ariaLabel = String(texts[target.getAttribute("data-label") ?? ""]);
  }
}
