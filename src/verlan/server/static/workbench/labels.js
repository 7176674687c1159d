// The project's labels: what each means, and which fit what is being typed.

import { describe, explain } from "../meanings.js";
import { session } from "./api.js";
import { h } from "./dom.js";
import { matching } from "./palette.js";

export const bare = (label) => label.replace(/(?<=^[^-]+)-.*/, "");

/** `kind` is tag, phrase or function. A label that the project has added has no meaning to show. */
export const meaning = (kind, label) => describe(session.meanings, `${kind}s`, label);

/** Hovering over a label in some drawing or card says what it means. */
export function explainOnHover({ target, currentTarget }) {
  const label = target.closest("g.phrase, g.tag, .label");
  currentTarget.title = label ? meaning(label.matches(".phrase") ? "phrase" : "tag", label.textContent) : "";
}

function choice(kind, value) {
  const example = explain(session.meanings, `${kind}s`, value).at(-1)?.example;
  // Stars mark the part of an example that has the label.
  const parts = example?.split("*").map((part, at) => (at % 2 ? h("mark", null, part) : part));
  return { value, meaning: meaning(kind, value), example: parts && h("i", null, parts) };
}

/** The scheme's labels that fit what is typed; after a hyphen, a label with each function. */
export function labelChoices(kind, typed) {
  const { labels, adjudicator } = session;
  const [, name, role] = (kind !== "function" && typed.match(/^([^-]+)-(.*)$/)) || [];
  const [category] = name ? matching(labels[kind], name) : [];
  if (category) return matching(labels.function, role).map((one) => choice(kind, `${category}-${one}`));
  const found = matching(labels[kind], typed).map((value) => choice(kind, value));
  if (kind === "function" && !typed) return [{ value: "", label: "none" }, ...found];
  if (found.length || !adjudicator || !labels[kind].length) return found;
  // Second, so that Enter after a slip of the finger adds nothing.
  return [{ value: typed, label: `No such ${kind}` }, { value: typed, label: `Add ${typed} to the scheme`, isNew: true }];
}
