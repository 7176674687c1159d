// One sentence, with a section for each layer that the model gave.

import { arcs, tree } from "./drawings.js";
import { download, element, percent } from "./page.js";
import { corrections, entities } from "./words.js";

// A drawing shrinks to fit its card down to this scale, under which it is hard to read and scrolls instead.
const SMALLEST_SCALE = 0.8;

const FALLBACKS = {
  pieces: "too long, so parsed in pieces",
  fragments: "no whole tree was found, so parsed in halves",
};

const counted = (count, one, several) => `${count || "no"} ${count > 1 ? several : one}`;

export function sentenceCard(post, sentence, number, view) {
  const changes = sentence.tokens.filter((token) => token.change).length;
  const layers = [layer("Spelling", [counted(changes, "correction", "corrections")], corrections(post, sentence))];
  if (sentence.entities) {
    const note = counted(sentence.entities.length, "name", "names");
    layers.push(layer("Entities", [note], sentence.entities.length > 0 && entities(post, sentence)));
  }
  if (sentence.tree) {
    const { confidence, fallback } = sentence;
    const svg = view === "standard" ? sentence.normalized_svg : sentence.svg;
    const notes = [
      confidence != null && `confidence ${percent(confidence)}`,
      fallback && element("span", { className: "badge warn" }, FALLBACKS[fallback] ?? fallback),
    ];
    const drawing = tree(post, sentence, svg, view === "standard");
    layers.push(drawnLayer("Phrases", notes, drawing, svg, `tree-${number}.svg`));
  }
  if (sentence.ud_words?.length) {
    const [svg, words] = [sentence.dependency_svg, sentence.ud_words];
    const mean = words.reduce((sum, word) => sum + word.confidence, 0) / words.length;
    const note = words.every((word) => word.confidence != null) && `mean confidence ${percent(mean)}`;
    layers.push(drawnLayer("Dependencies", [note], arcs(post, sentence), svg, `dependencies-${number}.svg`));
  }
  const heading = element("h2", { className: "unseen" }, `Sentence ${number}`);
  return element("article", { className: "card sentence" }, heading, ...layers);
}

function layer(name, notes, content) {
  const header = element("div", { className: "row small muted" }, element("h3", {}, name), ...notes);
  return element("div", { className: `layer ${name.toLowerCase()}` }, header, content);
}

function drawnLayer(name, notes, drawing, svg, fileName) {
  const width = Number(drawing.getAttribute("width"));
  // Its items scroll it, so it need not be the stop for Tab that Firefox would make it.
  const frame = element("div", { className: "scroll frame", tabIndex: -1 }, drawing);
  frame.style.setProperty("--drawing-width", `${width}px`);
  frame.style.setProperty("--least-width", `${width * SMALLEST_SCALE}px`);

  const fit = element("button", { className: "quiet fit", ariaPressed: "false", hidden: true }, "Fit");
  fit.onclick = () => (fit.ariaPressed = frame.classList.toggle("whole"));
  new ResizeObserver(() => (fit.hidden = frame.clientWidth >= width * SMALLEST_SCALE)).observe(frame);
  const save = element("button", { className: "quiet", title: "Download this drawing" }, "↓ SVG");
  save.onclick = () => download(fileName, "image/svg+xml", svg);
  return layer(name, [...notes, element("div", { className: "push" }, fit, save)], frame);
}
