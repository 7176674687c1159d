// The post and the choices made for it live in the address's fragment, which browsers send to no server.

const DEFAULTS = { lang: "auto", view: "typed" };

/** {text, lang, view}. The text is null if the address has none. */
export function readAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  const view = fields.get("view") === "standard" ? "standard" : DEFAULTS.view;
  return { text: fields.get("text"), lang: fields.get("lang") ?? DEFAULTS.lang, view };
}

/** With `asNewPage`, Back returns to what the address held before. */
export function writeAddress({ text, lang, view }, { asNewPage = false } = {}) {
  const fields = Object.entries({ lang, view, text }).filter(([name, value]) => value !== DEFAULTS[name]);
  try {
    history[asNewPage ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(fields)}`);
  } catch {
    // Browsers limit the length of an address and how often it changes. The page works without it.
  }
}
