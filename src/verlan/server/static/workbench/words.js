// The words of a post, as cards.

import { h } from "./dom.js";
import { bare } from "./labels.js";
import { runsOf } from "./selection.js";

/** A card for each run of tokens: as typed, above its standard words with their tags and lemmas. */
export function wordCards(view, sentence, at) {
  const word = (run) => ({ text, label, lemma }, offset) =>
    h("span.word", { "data-word": run.start + offset }, h("span.spelling", null, text), h("span.label", null, bare(label)), h("span.lemma", null, lemma));
  const card = (run) =>
    h("span.run", { class: [run.changed && "changed"] },
      h("span.typed", null, run.changed && run.tokens.map((token) => h("span", null, token))),
      h("span.reading", null, view.words.slice(run.start, run.end).map(word(run))));
  return h("div.sentence", null, h("span.ordinal", null, String(at + 1)), h("div.runs", null, runsOf(view, sentence).map(card)));
}
