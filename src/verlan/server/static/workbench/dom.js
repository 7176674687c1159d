// Building elements. Strings always become text nodes, never markup.

export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key === "class") element.classList.add(...value.filter(Boolean));
    else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

/** A button that a click does not focus, so that Enter keeps its meaning on the page. */
export function button(name, properties, ...children) {
  return h(`button${name}`, { type: "button", onmousedown: (event) => event.preventDefault(), ...properties }, children);
}

/** A text with one part marked. The server counts in code points, and JavaScript's strings do not. */
export function marked(text, from, to, margin = Infinity) {
  const points = Array.from(text);
  const [first, last] = [Math.max(0, from - margin), to + margin];
  const part = (start, end) => points.slice(start, end).join("");
  return [first > 0 && "…", part(first, from), h("mark", null, part(from, to)), part(to, last), last < points.length && "…"];
}

export function segmented(options, current, choose) {
  const one = ([value, ...label]) =>
    button("", { "aria-pressed": String(value === current), "data-value": value, onclick: () => choose(value) }, label);
  return h("div.segmented", { role: "group" }, options.map(one));
}

export const number = (value) => value.toLocaleString("en");
export const moment = (time) => new Date(time).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short" });

export function tell(text, tone = "") {
  const message = document.getElementById("message");
  message.hidden = !text;
  message.textContent = (text ?? "").replace(/^[a-z]/, (first) => first.toUpperCase());
  message.className = `notice ${tone}`;
}

/** Say why the page does not respond, until called with nothing. */
export function showWaiting(text) {
  Object.assign(document.getElementById("waiting"), { hidden: !text, textContent: text ?? "" });
}
