// The layers that are written out as text: corrections and named entities.
// `post` is {characters, meanings}, with the text as an array of code points.

import { explain } from "../meanings.js";
import { element, percent } from "./page.js";
import { register } from "./pointing.js";

export const isDoubtful = (confidence) => confidence != null && confidence < 0.8;

export const typedText = (post, from, to) => post.characters.slice(from, to).join("");

/** The facts about a label. A label with no known meaning is still named. */
export function labelFacts(post, kind, label, details = {}) {
  const [first = { label }, ...rest] = explain(post.meanings, kind, label);
  return [{ ...first, ...details }, ...rest];
}

/** Runs of tokens, each with the words that it stands for: {token, from, to, words}. `token` is the first. */
export function linksOf({ tokens, words }) {
  const links = [];
  for (const word of words) {
    const [token, last] = [tokens[word.tokens[0]], tokens[word.tokens.at(-1)]];
    if (links.at(-1)?.token !== token) links.push({ token, from: token.start, to: last.end, words: [] });
    links.at(-1).words.push(word);
  }
  return links;
}

/** What was typed, what it became, and why. */
export function aboutSpelling(post, { token, from, to }) {
  const typed = typedText(post, from, to);
  if (!token.change) return { title: typed, facts: [] };
  const facts = labelFacts(post, "changes", token.change, { confidence: token.confidence });
  return { title: `${typed} → ${token.norm}`, facts };
}

/** The tags of words that were typed together. Each is named only if there are several. */
export function wordFacts(post, words) {
  return words.flatMap((word) => {
    const details = { word: words.length > 1 && word.text, lemma: lemmaOf(word), confidence: word.tag_confidence };
    return word.tag ? labelFacts(post, "tags", word.tag, details) : [];
  });
}

/** The lemma, if it says more than the word. */
export const lemmaOf = ({ text, lemma }) => lemma?.toLowerCase() !== text.toLowerCase() && lemma;

/** The sentence in standard spelling. What was typed stands over each correction. */
export function corrections(post, sentence) {
  const items = linksOf(sentence).map((link) => {
    const { token, from, to, words } = link;
    const node = element("span", { className: "link" }, element("span", { className: "norm" }, token.norm));
    if (token.change) {
      node.classList.add("changed");
      node.classList.toggle("doubtful", isDoubtful(token.confidence));
      node.prepend(element("span", { className: "typed" }, typedText(post, from, to)));
      node.append(element("span", { className: "confidence" }, percent(token.confidence)));
    }
    const about = aboutSpelling(post, link);
    about.facts.push(...wordFacts(post, words));
    return { node, from, to, isWord: true, about };
  });
  register(items);
  // Tokens typed with no space between them, such as the two of "cant", stay together on a line.
  const line = element("div", { className: "aligned" });
  for (const [index, { node, from }] of items.entries()) {
    if (items[index - 1]?.to !== from) line.append(element("span"));
    line.lastChild.append(node);
  }
  return line;
}

/** The sentence as typed, with each name highlighted. */
export function entities(post, { tokens, entities }) {
  const line = element("p", { className: "post entities" });
  let written = tokens[0].start;
  const items = entities.map(({ label, start, end, text, normalized, confidence }) => {
    const facts = labelFacts(post, "entities", label, { confidence });
    const badge = element("b", {}, label, confidence != null && ` ${percent(confidence)}`);
    const node = element("span", { className: "entity", title: facts[0].meaning ?? "" }, text, " ", badge);
    node.dataset.label = label;
    line.append(typedText(post, written, start), node);
    written = end;
    return { node, from: start, to: end, about: { title: text === normalized ? text : `${text} → ${normalized}`, facts } };
  });
  line.append(typedText(post, written, tokens.at(-1).end));
  register(items);
  return line;
}
