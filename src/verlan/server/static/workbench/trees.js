// The server's drawings, put in the page and marked.

import { preferences } from "./api.js";
import { phraseAt, wordAt } from "./selection.js";

/** Each label and word gets `data-phrase` or `data-word`: its number in the whole post. */
export function drawing(view, sentence) {
  const svg = new DOMParser().parseFromString(sentence.svg, "image/svg+xml").documentElement;
  for (const node of svg.querySelectorAll("[data-node]")) node.dataset.phrase = sentence.phrase + Number(node.dataset.node);
  for (const leaf of svg.querySelectorAll("[data-leaf]")) leaf.dataset.word = sentence.start + Number(leaf.dataset.leaf);
  return svg;
}

const SMALLEST_LEGIBLE = 0.62;

/** Shrink a box's trees to its height, so that the words stay in sight; and to its width, if that is preferred. */
export function scale(box) {
  const sizes = [...box.children].map((svg) => svg.viewBox.baseVal);
  const height = parseFloat(getComputedStyle(box).maxHeight) - 32;
  const tall = Math.min(1, height / Math.max(...sizes.map((size) => size.height)));
  const wide = (box.clientWidth - 32) / sizes.reduce((sum, size) => sum + size.width, 0);
  const factor = preferences.fit ? Math.min(tall, wide) : Math.max(tall, SMALLEST_LEGIBLE);
  [...box.children].forEach((svg, at) => Object.assign(svg.style, { width: `${factor * sizes[at].width}px`, height: "auto" }));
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
export function reveal(box, elements, margin = Math.min(140, box.clientWidth / 6)) {
  if (!elements.length) return;
  const frame = box.getBoundingClientRect();
  const all = elements.map((element) => element.getBoundingClientRect());
  const shift = (low, high, size, wanted) => {
    const [least, most] = [Math.min(...all.map((one) => one[low])), Math.max(...all.map((one) => one[high]))];
    const [from, to] = most - least < size ? [least, most] : [all[0][low], all[0][high]];
    const room = Math.max(0, Math.min(wanted, (size - to + from) / 2));
    return Math.min(from - room - frame[low], Math.max(0, to + room - frame[low] - size));
  };
  box.scrollBy(shift("left", "right", box.clientWidth, margin), shift("top", "bottom", box.clientHeight, 30));
}
