// The one prompt: a line of text, with choices that narrow as it is typed.

import { button, fill, h } from "./dom.js";

const dialog = document.getElementById("palette");
let prompt = null;

function draw() {
  const { input, list, about, choices, hint } = prompt;
  prompt.options = choices?.(input.value.trim()) ?? [];
  prompt.index = Math.max(0, Math.min(prompt.index, prompt.options.length - 1));
  const option = ({ value, label, meaning }, at) =>
    button("", { id: `option-${at}`, role: "option", tabindex: -1, title: meaning, "aria-selected": String(at === prompt.index), onclick: () => finish(at) }, label ?? value);
  fill(list, prompt.options.map(option));
  const chosen = prompt.options[prompt.index];
  if (chosen) input.setAttribute("aria-activedescendant", `option-${prompt.index}`);
  else input.removeAttribute("aria-activedescendant");
  list.hidden = !chosen;
  fill(about, chosen?.meaning ? [h("b", null, chosen.value), " ", chosen.meaning, chosen.example && [": ", chosen.example]] : hint);
}

/** The page gives up this much of the window, so that the prompt covers nothing. */
function makeRoom(height) {
  document.body.style.setProperty("--prompt", `${height}px`);
  dialog.style.minHeight = `${height}px`;
  window.onresize?.();
}

function finish(at) {
  const { options, input, accept } = prompt;
  close();
  accept(options[at]?.value ?? input.value.trim(), options[at]);
}

function close() {
  if (!prompt) return;
  prompt = null;
  dialog.close();
  makeRoom(0);
  document.activeElement?.blur();
}

function typed() {
  prompt.index = 0;
  prompt.changed?.(prompt.input.value);
  draw();
}

dialog.addEventListener("cancel", close);
dialog.addEventListener("click", (event) => event.target === dialog && close());

/** A key that was held back has missed its input field, and is typed into it here. */
export function typeLate(input, event) {
  const { selectionStart: start, selectionEnd: end } = input;
  const back = start === end ? Math.max(0, start - 1) : start;
  const caret = { ArrowLeft: back, ArrowRight: end + (start === end), Home: 0, End: input.value.length }[event.key];
  if (caret !== undefined) input.setSelectionRange(caret, caret);
  else if (event.key === "Backspace") input.setRangeText("", back, end, "end");
  else if (Array.from(event.key).length === 1) input.setRangeText(event.key, start, end, "end");
  else if (event.key === "Enter") input.form?.requestSubmit();
}

export const palette = {
  isOpen: () => prompt !== null,
  close,

  /**
   * `choices(typed)` gives [{value, label, meaning, example}], of which `current` is chosen at first. `changed` is
   * called with the text at each key, and `accept` with the chosen value, or else the text.
   */
  open({ title, subject, hint, value = "", caret = false, current, choices, changed, accept }) {
    const combobox = choices && { role: "combobox", "aria-expanded": "true", "aria-controls": "options" };
    const input = h("input", { "aria-label": title, "aria-describedby": "about", autocomplete: "off", autocapitalize: "off", spellcheck: "false", oninput: typed, ...combobox });
    const list = h("div.options", { id: "options", role: "listbox", "aria-label": "Choices" });
    const about = h("p.muted.small", { id: "about" });
    const confirm = button(".primary", { onclick: () => finish(prompt.index) }, "OK");
    prompt = { input, list, about, hint, choices, changed, accept, index: 0 };
    const heading = h("p.subject", null, h("strong", { id: "prompt-title" }, title), " ", h("span.muted", null, subject));
    fill(dialog, h("div.stack", null, h("div.line", null, heading, input, confirm), list, about));
    input.value = value;
    prompt.index = choices?.(value).findIndex((choice) => choice.value === current) ?? 0;
    draw();
    dialog.showModal();
    window.scrollTo(0, 0);
    makeRoom(dialog.offsetHeight);
    input.setSelectionRange(caret ? value.length : 0, value.length);
  },

  /** Whether the key was used. */
  key(event, late) {
    const { input, options } = prompt;
    const step = { ArrowDown: 1, ArrowUp: -1, Tab: event.shiftKey ? -1 : 1 }[event.key];
    if (event.key === "Enter") finish(prompt.index);
    else if (event.key === "Escape") close();
    else if (step && options.length) {
      prompt.index = (prompt.index + step + options.length) % options.length;
      draw();
    } else if (late) {
      typeLate(input, event);
      typed();
    } else return false;
    return true;
  },
};

/** The names that hold what is typed: the exact one first, then those that start with it. */
export function matching(names, typed) {
  const wanted = typed.toLowerCase();
  const rank = (name) => [name === typed, name.toLowerCase() === wanted, name.toLowerCase().startsWith(wanted), true].indexOf(true);
  return names.filter((name) => name.toLowerCase().includes(wanted)).sort((one, other) => rank(one) - rank(other));
}
