// The editor: one post, in one of its three layers.

import * as api from "./api.js";
import { editorCommands, LAYERS } from "./commands.js";
import { button, fill, h, segmented } from "./dom.js";
import { act, commandButton, newScene } from "./keys.js";
import { bare, meaning } from "./labels.js";
import { pointerListeners } from "./pointer.js";
import { Post } from "./post.js";
import * as select from "./selection.js";
import { drawing, exportedDrawing, mark, reveal, scale } from "./trees.js";
import { wordCards } from "./words.js";

const TOOLS = [
  ["relabel", "respell", "asTyped", "lemma", "cut", "join", "toggleBreak", "pin", "reparse"],
  ["add", "relabel", "remove", "attachLeft", "raise", "attachRight", "role", "pin", "reparse"],
  ["role", "relabel", "pin", "reparse"],
];

export async function editorPage(page, query, id) {
  const editor = new Editor(await api.get(`/posts/${id}`), query);
  const desk = h("section.card.desk", null, editor.tools, editor.words, editor.canvas, editor.foot);
  fill(page, h("div.stage", null, editor.head, editor.notices, desk), editor.notes);
  editor.draw();
  window.onresize = () => editor.drawSelection(true);
  window.scrollTo(0, 0);
  return Object.values(editor.commands);
}

class Editor {
  constructor(view, query) {
    this.post = new Post(view, (before, edit) => this.follow(before, edit));
    this.commands = editorCommands(this);
    this.layer = query.has("from") || view.validated === 3 ? 2 : view.validated + 1;
    this.selection = this.anchor = this.focus = query.has("from") ? select.linked(view, query) : select.wordAt(0);
    this.byPhrase = this.selection.phrase !== null;
    const box = (name, label) => h(name, { tabindex: 0, role: "group", "aria-label": label, ...pointerListeners(this) });
    [this.head, this.notices, this.tools] = [h("div.row"), h("div.stack"), h("div.row.tools", { role: "toolbar", "aria-label": "Edits" })];
    [this.words, this.canvas] = [box("div.words", "Words"), box("div.canvas.scroll", "Tree")];
    [this.foot, this.notes] = [h("div.row.foot"), h("div.notes")];
    this.onward = h("span");
    this.status = h("span.muted.small.status", { role: "status" });
  }

  get view() {
    return this.post.view;
  }

  get sentence() {
    return select.sentenceOf(this.view, this.selection.start);
  }

  /** A layer is validated for the whole post, so Enter first leads through the trees that follow. */
  get hasMoreTrees() {
    return this.layer > 1 && this.sentence !== this.view.sentences.at(-1);
  }

  /** After an edit, select again what was selected, or what the edit has made of it. */
  follow(before, { action, text }) {
    const { view, selection } = this;
    const sameWords = view.words.length === before.words.length;
    let words = sameWords ? selection : select.wordsOver(view, ...select.charactersOf(before, selection));
    words = { ...words, end: Math.min(words.end, select.sentenceOf(view, words.start).end) };
    const labelled = action === "add_phrase" || (action === "relabel" && selection.phrase !== null);
    const wanted = labelled ? text : before.phrases[selection.phrase]?.label;
    this.selection = this.anchor = this.focus = select.phraseOver(view, words, (label) => wanted && bare(label) === bare(wanted));
    this.byPhrase = this.selection.phrase !== null;
    this.draw();
  }

  setLayer(layer) {
    const moved = layer === this.layer + 1 && this.view.validated === this.layer;
    this.layer = layer;
    newScene();
    if (moved || layer === 1) this.selection = this.anchor = this.focus = select.wordAt(moved ? 0 : this.selection.start);
    this.byPhrase = this.selection.phrase !== null;
    this.draw();
  }

  choose(focus, extend = false) {
    if (!focus) return;
    this.focus = focus;
    if (!extend) this.anchor = focus;
    this.selection = select.hull(this.view, this.anchor, focus);
    this.drawSelection();
  }

  move(step, extend) {
    const focus = select.beside(this.view, extend ? this.focus : this.selection, step, this.byPhrase);
    if (!extend || (focus && select.sentenceOf(this.view, focus.start) === this.sentence)) this.choose(focus, extend);
  }

  /** Up or down: through the tree, or through the lines of words. */
  climb(step) {
    if (this.layer > 1) {
      this.choose((step < 0 ? select.parent : select.firstChild)(this.view, this.selection));
      this.byPhrase = this.selection.phrase !== null;
      return;
    }
    const boxes = [...this.words.querySelectorAll("[data-word]")].map((word) => word.getBoundingClientRect());
    const from = boxes[this.selection.start];
    const distance = (box) => (step * (box.top - from.top) > 10 ? 1000 * Math.abs(box.top - from.top) + Math.abs(box.left - from.left) : Infinity);
    const distances = boxes.map(distance);
    if (distances.some(Number.isFinite)) this.choose(select.wordAt(distances.indexOf(Math.min(...distances))));
  }

  turn(step) {
    const sentence = this.view.sentences[this.view.sentences.indexOf(this.sentence) + step];
    this.choose(sentence && select.wordAt(sentence.start));
  }

  toggleExported() {
    this.exported = this.layer === 1 || !this.exported;
    this.layer = Math.max(this.layer, 2);
    this.draw();
  }

  draw() {
    const { view, layer, commands } = this;
    const tab = (name, at) => [at + 1, h("span.step", { class: [view.validated > at && "done"] }, view.validated > at ? "✓" : String(at + 1)), name];
    fill(this.head, this.post.title(), h("div.row.push", null,
      segmented(LAYERS.map(tab), layer, (chosen) => act(() => this.setLayer(chosen))),
      view.can_adjudicate && (view.sides.length > 1 || !view.adjudicated) && commandButton(commands.compare),
      this.onward));
    const problem = ({ message, start, end }) =>
      h("p.notice.warn", null, message, " ", button(".quiet", { onclick: () => this.choose({ start, end, phrase: null }) }, "Show"));
    fill(this.notices, this.post.notices(), view.problems.filter((one) => one.layer <= layer).slice(0, 3).map(problem));
    this.notices.hidden = !this.notices.children.length;
    const tool = (name) =>
      commandButton(name === "relabel" && layer === 1 ? { ...commands.relabel, label: "Tag" } : commands[name], "", { disabled: Boolean(view.locked) });
    const toggle = (command, on) => commandButton(command, "", { "aria-pressed": String(Boolean(on)) });
    const views = [toggle(commands.exported, this.exported), commandButton(commands.zoomOut), commandButton(commands.zoomIn), toggle(commands.fit, api.preferences.fit)];
    fill(this.tools, TOOLS[layer - 1].map(tool), layer > 1 && h("div.row.push", null, views));
    this.words.classList.toggle("compact", layer > 1);
    fill(this.words, view.sentences.map((sentence, at) => wordCards(view, sentence, at)));
    fill(this.foot, this.status, h("div.row.push", null, this.post.buttons()));
    fill(this.notes, this.post.notes());
    this.canvas.hidden = layer === 1;
    this.drawSelection(true);
  }

  drawSelection(afresh = false) {
    const { view, layer, sentence, canvas, words } = this;
    const { start, end, phrase } = this.selection;
    if (afresh || this.drawn !== sentence) {
      this.drawn = sentence;
      const last = view.locked ? "Next" : layer === 3 ? "Finish" : `Validate ${LAYERS[layer - 1].toLowerCase()}`;
      fill(this.onward, commandButton({ ...this.commands.validate, label: this.hasMoreTrees ? "Next sentence" : last }, ".primary"));
      fill(canvas, layer > 1 && (this.exported ? exportedDrawing : drawing)(view, sentence));
      scale(canvas);
      canvas.scrollTop = canvas.scrollHeight; // of a tall tree, the words come first
      canvas.classList.toggle("functions", layer === 3);
      [...words.children].forEach((line, at) => line.classList.toggle("current", view.sentences[at] === sentence));
      const least = layer === 3 ? 2 : 1;
      for (const root of [canvas, words]) {
        mark(root, "pinned", (at) => view.phrases[at].pin >= least, (at) => view.words[at].pin >= least && (view.validated === 0 || layer !== 2));
      }
    }
    const inside = (at) => start <= at && at < end;
    for (const root of [canvas, words]) {
      mark(root, "selected", (at) => at === phrase, (at) => phrase === null && inside(at));
      mark(root, "lit", () => false, inside);
    }
    this.drawStatus();
    if (this.pressing) return; // what is under the pointer must not move
    const focus = (root) => [...root.querySelectorAll(phrase === null ? `[data-word="${this.focus.start}"]` : `[data-phrase="${phrase}"]`)];
    for (const root of [canvas, words]) reveal(root, [...focus(root), ...root.querySelectorAll(".lit")]);
  }

  drawStatus() {
    const { view, selection } = this;
    const { start, end, phrase } = selection;
    const node = phrase === null ? end - start === 1 && view.words[start] : view.phrases[phrase];
    const typed = Array.from(view.text).slice(...select.charactersOf(view, selection)).join("");
    const about = node ? [h("b", null, node.label), " ", meaning(phrase === null ? "tag" : "phrase", node.label), node.pin > 0 && " (pinned)"] : h("b", null, `${end - start} words`);
    fill(this.status, about, node.lemma && [" · lemma ", h("i", null, node.lemma)], " · typed ", h("q", null, typed));
  }
}
