// The layers that the server draws, made explorable. verlan.formats.svg describes their elements.

import { describe } from "../meanings.js";
import { register } from "./pointing.js";
import { aboutSpelling, isDoubtful, labelFacts, lemmaOf, linksOf, typedText, wordFacts } from "./words.js";

const placeOf = ({ dataset }) => ({ from: Number(dataset.from), to: Number(dataset.to) });
const labelOf = (node) => node.querySelector("text").textContent;

function parse(svg, name) {
  const drawing = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;
  drawing.setAttribute("role", "group");
  drawing.setAttribute("aria-label", name);
  return drawing;
}

/** Gives a label its meaning as a tooltip. */
function tip(node, text) {
  const title = document.createElementNS(node.namespaceURI, "title");
  title.textContent = text;
  if (!text) return;
  node.querySelector("title")?.remove();
  node.prepend(title);
}

/** The phrase-structure tree, over the standard words or over the tokens as typed. */
export function tree(post, sentence, svg, isStandard) {
  const drawing = parse(svg, "Tree of phrases");
  const [phrases, words, links] = [[], [], linksOf(sentence)];
  // Phrases come parents first, so the last that covers some leaves is the smallest.
  const over = (start, end) => phrases.findLast((one) => one.start <= start && end <= one.end);
  for (const node of [...drawing.querySelectorAll(".root"), ...drawing.querySelectorAll(".phrase")]) {
    const [start, end, label] = [Number(node.dataset.start), Number(node.dataset.end), labelOf(node)];
    const { from, to } = placeOf(node);
    tip(node, describe(post.meanings, "phrases", label));
    const about = { title: typedText(post, from, to), facts: labelFacts(post, "phrases", label) };
    phrases.push({ node, from, to, start, end, parent: over(start, end), about });
  }
  const tags = drawing.querySelectorAll(".tag");
  for (const [index, node] of drawing.querySelectorAll(".leaf").entries()) {
    const [{ from, to }, label] = [placeOf(node), labelOf(tags[index])];
    tip(tags[index], describe(post.meanings, "tags", label));
    const link = links.find((one) => one.to > from);
    const own = isStandard ? [sentence.words[index]] : link.words;
    const about = isStandard ? { title: own[0].text, facts: [] } : aboutSpelling(post, link);
    const known = wordFacts(post, own);
    // The tree's label may add to the words' tags: a function, or the tag of a part of a word.
    const added = labelFacts(post, "tags", label).filter((fact) => !known.some((one) => one.label === fact.label));
    about.facts.push(...known, ...added);
    words.push({ node, parts: [tags[index]], from, to, isWord: true, parent: over(index, index + 1), about });
  }
  register([...phrases, ...words]);
  return drawing;
}

/** The dependencies. A word and the arc that comes to it are one item, whose parent is its head. */
export function arcs(post, { ud_words: words, entities, dependency_svg: svg }) {
  const drawing = parse(svg, "Dependencies");
  const [nodes, lines] = [drawing.querySelectorAll(".word"), drawing.querySelectorAll(".arc")];
  const items = words.map((word, index) => {
    const { text, head, deprel, upos, feats, confidence } = word;
    const [node, arc] = [nodes[index], lines[index]];
    tip(node, describe(post.meanings, "upos", upos));
    tip(arc, describe(post.meanings, "relations", deprel));
    arc.classList.toggle("doubtful", isDoubtful(confidence));
    const facts = [
      ...labelFacts(post, "relations", deprel, { confidence }),
      ...(head ? [{ label: "head", meaning: words[head - 1].text }] : []),
      ...labelFacts(post, "upos", upos, { lemma: lemmaOf(word) }),
      ...(feats ? [{ label: "features", meaning: feats.replaceAll("|", ", ") }] : []),
    ];
    return { node, parts: [arc], ...placeOf(node), isWord: true, about: { title: text, facts } };
  });
  for (const [index, item] of items.entries()) item.parent = items[words[index].head - 1];
  for (const [index, band] of drawing.querySelectorAll(".entity").entries()) {
    tip(band, describe(post.meanings, "entities", entities[index].label));
  }
  register(items);
  return drawing;
}
