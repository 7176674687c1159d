// The panel that explains what is pointed at.
// A fact is {label, word, meaning, example, lemma, confidence}, each optional.

import { byId, element, marked, percent } from "./page.js";

export function inspect(item, { isPinned }) {
  const about = item?.about;
  byId("inspector").classList.toggle("idle", !about);
  byId("inspector").classList.toggle("pinned", isPinned);
  byId("help").hidden = Boolean(about);
  byId("unpin").hidden = !isPinned;
  const content = about ? [element("h2", {}, about.title), element("ul", {}, ...about.facts.map(row))] : [];
  byId("facts").replaceChildren(...content);
  if (item) keepClearOf(item.node);
}

/** In a narrow window the inspector floats at the bottom, or else under the post, if it would hide the item. */
function keepClearOf(node) {
  const panel = byId("inspector");
  panel.classList.remove("raised");
  if (panel.getBoundingClientRect().top > node.getBoundingClientRect().bottom) return;
  panel.style.setProperty("--under-post", `${byId("editor").getBoundingClientRect().bottom}px`);
  panel.classList.add("raised");
}

/** The same in a line, for screen readers. */
export function summary({ title, facts }) {
  return [title, ...facts.map(({ label, meaning }) => [label, meaning].filter(Boolean).join(" "))].join("; ");
}

function row({ label, word, meaning, example, lemma, confidence }) {
  const notes = [
    confidence != null && [`${percent(confidence)} sure`],
    lemma && ["lemma ", element("b", {}, lemma)],
    example && ["as in “", ...marked(example, "*", "b"), "”"],
  ].filter(Boolean);
  const details = element("span", { className: "details" }, ...notes.flatMap((note) => [" · ", ...note]).slice(1));
  return element(
    "li",
    {},
    element("span", { className: "label" }, label),
    element("span", { className: "meaning" }, word && element("b", {}, `${word} `), meaning, details),
  );
}
