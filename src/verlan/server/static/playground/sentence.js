// One sentence: its tokens aligned with their standard words and tags, then its tree.
// Whatever stands for characters of the post carries them as data-from and data-to.

import { download, element } from "./page.js";

// A tree shrinks to fit its card down to this scale, under which it is hard to read and scrolls instead.
const SMALLEST_SCALE = 0.8;

export function sentenceCard(sentence, number, view, characters) {
  const drawing = view === "standard" ? sentence.normalized_svg : sentence.svg;
  const tree = new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
  const frame = element("div", { className: "scroll frame", tabIndex: 0 }, tree);
  const width = Number(tree.getAttribute("width"));

  const aligned = element("div", { className: "aligned" });
  aligned.append(...links(sentence).map((link) => column(link, characters)));
  aligned.onclick = ({ target }) => {
    const from = target.closest(".link")?.dataset.from;
    const leaf = tree.querySelector(`.leaf[data-from="${from}"]`);
    leaf?.scrollIntoView({ behavior: "smooth", block: "nearest", inline: "center" });
  };

  const fit = element("button", { className: "quiet fit", ariaPressed: "false" }, "Whole tree");
  fit.onclick = () => (fit.ariaPressed = frame.classList.toggle("whole"));
  const save = element("button", { className: "quiet", title: "Download this drawing" }, "↓ SVG");
  save.onclick = () => download(`tree-${number}.svg`, "image/svg+xml", drawing);
  new ResizeObserver(() => {
    fit.hidden = frame.clientWidth >= width * SMALLEST_SCALE;
  }).observe(frame);

  const footer = element(
    "div",
    { className: "row small muted" },
    `Confidence ${Math.round(100 * sentence.confidence)}%`,
    sentence.fallback && element("span", { className: "badge warn" }, `fallback: ${sentence.fallback}`),
    element("div", { className: "row push" }, fit, save),
  );
  const card = element("section", { className: "card sentence", ariaLabel: `Sentence ${number}` });
  card.style.setProperty("--tree-width", `${width}px`);
  card.style.setProperty("--least-width", `${width * SMALLEST_SCALE}px`);
  card.append(aligned, frame, footer);
  return card;
}

/** Runs of tokens, each with the words that it stands for. */
function links({ tokens, words }) {
  const found = [];
  for (const word of words) {
    const first = tokens[word.tokens[0]];
    if (found.at(-1)?.first !== first) found.push({ first, last: tokens[word.tokens.at(-1)], words: [] });
    found.at(-1).words.push(word);
  }
  return found;
}

function column({ first, last, words }, characters) {
  const typed = characters.slice(first.start, last.end).join("");
  const changed = first.norm !== typed;
  const made = element(
    "div",
    { className: changed ? "link changed" : "link" },
    element("span", { className: "typed" }, typed),
    element("span", { className: "norm" }, first.norm),
    element("span", { className: "tags" }, words.map((word) => word.tag).join(" ")),
  );
  Object.assign(made.dataset, { from: first.start, to: last.end });
  if (first.change) made.title = `${first.change}, ${Math.round(100 * first.confidence)}% sure`;
  return made;
}
