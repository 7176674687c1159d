// A selection is {start, end, phrase}: words numbered through the post, and the phrase over them or null.

import { bare } from "./labels.js";

export const wordAt = (at) => ({ start: at, end: at + 1, phrase: null });
export const phraseAt = (view, at) => ({ start: view.phrases[at].start, end: view.phrases[at].end, phrase: at });
export const sentenceOf = (view, word) => view.sentences.find((sentence) => word < sentence.end);
export const runsOf = (view, { start, end }) => view.runs.filter((run) => run.start < end && start < run.end);

export function charactersOf(view, selection) {
  const runs = runsOf(view, selection);
  return [runs[0].from, runs.at(-1).to];
}

/** The words over some characters, within one sentence. */
export function wordsOver(view, from, to) {
  const runs = view.runs.filter((run) => run.from < to && from < run.to);
  if (!runs.length) return wordAt(0);
  return { start: runs[0].start, end: Math.min(runs.at(-1).end, sentenceOf(view, runs[0].start).end), phrase: null };
}

/** The innermost phrase over just these words whose label passes a test; else the words. */
export function phraseOver(view, words, test) {
  const at = view.phrases.findLastIndex((node) => node.start === words.start && node.end === words.end && test(node.label));
  return at < 0 ? { ...words, phrase: null } : phraseAt(view, at);
}

/** What a link asks for: some characters, and perhaps the very words among them and the label of their phrase. */
export function linked(view, query) {
  const [from, to, start, end] = ["from", "to", "start", "end"].map((name) => Number(query.get(name)));
  const over = wordsOver(view, from, to);
  const words = over.start <= start && start < end && end <= over.end ? { start, end } : over;
  const labelled = (same) => phraseOver(view, words, (label) => same(label) === same(query.get("label") ?? ""));
  // A phrase as typed may have the functions of its clitics.
  return [labelled(String), labelled(bare)].find(({ phrase }) => phrase !== null) ?? { ...words, phrase: null };
}

export function parent(view, { start, end, phrase }) {
  const at = view.phrases.slice(0, phrase ?? undefined).findLastIndex((node) => node.start <= start && end <= node.end);
  return at < 0 ? null : phraseAt(view, at);
}

export function firstChild(view, { start, phrase }) {
  return phrase !== null && view.phrases[phrase + 1]?.start === start ? phraseAt(view, phrase + 1) : wordAt(start);
}

/** The next word that way; or, `byPhrase`, the largest phrase that starts or ends there. */
export function beside(view, { start, end }, step, byPhrase) {
  const word = step > 0 ? end : start - 1;
  if (word < 0 || word >= view.words.length) return null;
  const at = byPhrase ? view.phrases.findIndex((node) => (step > 0 ? node.start === end : node.end === start)) : -1;
  return at < 0 ? wordAt(word) : phraseAt(view, at);
}

/** From one selection to another, without leaving the sentence of the first. */
export function hull(view, anchor, focus) {
  if (anchor.start === focus.start && anchor.end === focus.end) return anchor;
  const sentence = sentenceOf(view, anchor.start);
  const start = Math.max(sentence.start, Math.min(anchor.start, focus.start));
  return { start, end: Math.min(sentence.end, Math.max(anchor.end, focus.end)), phrase: null };
}
