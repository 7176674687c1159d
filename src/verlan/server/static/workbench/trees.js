// The server's drawings, put in the page and marked.

import { preferences } from "./api.js";
import { phraseAt, wordAt } from "./selection.js";

/** Each label and word gets `data-phrase` or `data-word`: its number in the whole post. */
export function drawing(view, sentence) {
  const svg = new DOMParser().parseFromString(sentence.svg, "image/svg+xml").documentElement;
  for (const node of svg.querySelectorAll("[data-node]")) node.dataset.phrase = sentence.phrase + Number(node.dataset.node);
  for (const leaf of svg.querySelectorAll("[data-leaf]")) leaf.dataset.word = sentence.start + Number(leaf.dataset.leaf);
  svg.classList.toggle("fit", preferences.fit);
  return svg;
}

export function selectionOf(view, element) {
  const { phrase, word } = element?.closest("[data-phrase], [data-word]")?.dataset ?? {};
  return phrase ? phraseAt(view, Number(phrase)) : word ? wordAt(Number(word)) : null;
}

/** Give a class to the phrases and words that pass a test, and take it from the others. */
export function mark(root, name, isPhrase, isWord) {
  for (const node of root.querySelectorAll("[data-phrase]")) node.classList.toggle(name, isPhrase(Number(node.dataset.phrase)));
  for (const leaf of root.querySelectorAll("[data-word]")) leaf.classList.toggle(name, isWord(Number(leaf.dataset.word)));
}

/** Scroll a box as little as shows some elements with room around them; the first wins if they do not all fit. */
export function reveal(box, elements) {
  if (!elements.length) return;
  const frame = box.getBoundingClientRect();
  const all = elements.map((element) => element.getBoundingClientRect());
  const shift = (low, high, size, room) => {
    const [least, most] = [Math.min(...all.map((one) => one[low])), Math.max(...all.map((one) => one[high]))];
    const [from, to] = most - least + 2 * room < size ? [least, most] : [all[0][low], all[0][high]];
    return Math.min(from - room - frame[low], Math.max(0, to + room - frame[low] - size));
  };
  box.scrollBy(shift("left", "right", box.clientWidth, Math.min(140, box.clientWidth / 6)), shift("top", "bottom", box.clientHeight, 30));
}
