// The server's drawings, put in the page and marked.

import { prefer, preferences } from "./api.js";
import { bare } from "./labels.js";
import { phraseAt, phraseOver, wordAt, wordsOver } from "./selection.js";

const parsed = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement;

/** Each label and word gets `data-phrase` or `data-word`: its number in the whole post. */
export function drawing(view, sentence) {
  const svg = parsed(sentence.svg);
  for (const node of svg.querySelectorAll("[data-node]")) node.dataset.phrase = sentence.phrase + Number(node.dataset.node);
  for (const leaf of svg.querySelectorAll("[data-leaf]")) leaf.dataset.word = sentence.start + Number(leaf.dataset.leaf);
  return svg;
}

/** The tree that an export writes. Its nodes stand for the words and phrases over the same characters; traces, for none. */
export function exportedDrawing(view, sentence) {
  const own = view.exported[view.sentences.indexOf(sentence)];
  if (!own) return drawing(view, sentence);
  const svg = parsed(own);
  for (const node of svg.querySelectorAll("[data-leaf], [data-node]")) {
    const [from, to] = [Number(node.dataset.from), Number(node.dataset.to)];
    if (from >= to) continue;
    const words = wordsOver(view, from, to);
    const { phrase } = phraseOver(view, words, (label) => bare(label) === bare(node.textContent));
    if (node.dataset.leaf) node.dataset.word = words.start;
    else if (phrase !== null) node.dataset.phrase = phrase;
  }
  return svg;
}

const ZOOMS = [0.5, 0.65, 0.8, 1, 1.25, 1.6, 2];
const BOX_PADDING = 20;

/** Draw a box's trees at the chosen zoom, or as much smaller as shows them whole. */
export function scale(box) {
  const sizes = [...box.children].map((svg) => svg.viewBox.baseVal);
  const resize = (factor) => [...box.children].forEach((svg, at) => Object.assign(svg.style, { width: `${factor * sizes[at].width}px`, height: "auto" }));
  resize(preferences.zoom);
  if (!preferences.fit) return;
  const tall = (box.offsetHeight - BOX_PADDING) / Math.max(...sizes.map((size) => size.height));
  const wide = (box.offsetWidth - 2 * BOX_PADDING) / sizes.reduce((sum, size) => sum + size.width, 0);
  resize(Math.min(preferences.zoom, tall, wide));
}

export function zoomCommands(redraw, when) {
  const change = (changes) => () => (prefer(changes()), redraw());
  const zoom = (step) => change(() => ({ fit: false, zoom: ZOOMS[ZOOMS.indexOf(preferences.zoom) + step] ?? preferences.zoom }));
  const group = "View";
  return {
    zoomOut: { group, keys: ["-"], label: "Smaller", about: "Zoom out", when, repeats: true, run: zoom(-1) },
    zoomIn: { group, keys: ["+", "="], label: "Larger", about: "Zoom in", when, repeats: true, run: zoom(1) },
    fit: { group, keys: ["z"], label: "Fit", about: "Fit the tree to the window, or not", when, run: change(() => ({ fit: !preferences.fit })) },
  };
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
