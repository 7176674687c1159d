// The editor: one post, in one of its three layers.

import * as api from "./api.js";
import { bare, editorCommands, LAYERS } from "./commands.js";
import { button, fill, h, segmented } from "./dom.js";
import { act, commandButton } from "./keys.js";
import { Post } from "./post.js";
import * as select from "./selection.js";
import { drawing, mark, reveal, scale, selectionOf } from "./trees.js";

const TOOLS = [
  ["relabel", "respell", "asTyped", "cut", "join", "toggleBreak", "pin", "reparse"],
  ["add", "relabel", "remove", "attachLeft", "raise", "attachRight", "role", "pin", "reparse", "fit"],
  ["role", "relabel", "pin", "reparse", "fit"],
];

export async function editorPage(page, query, id) {
  const editor = new Editor(await api.get(`/posts/${id}`), query);
  fill(page, editor.head, editor.notices, h("section.card.desk", null, editor.tools, editor.words, editor.canvas, editor.foot), editor.notes);
  editor.draw();
  window.onresize = () => editor.draw();
  window.scrollTo(0, 0);
  return Object.values(editor.commands);
}

class Editor {
  constructor(view, query) {
    this.post = new Post(view, (before, edit) => this.follow(before, edit));
    this.commands = editorCommands(this);
    this.layer = query.has("from") || view.validated === 3 ? 2 : view.validated + 1;
    this.selection = select.wordAt(0);
    if (query.has("from")) {
      const words = select.wordsOver(view, Number(query.get("from")), Number(query.get("to")));
      this.selection = select.phraseOver(view, words, (label) => label === query.get("label"));
    }
    this.anchor = this.focus = this.selection;
    const mouse = { onpointerdown: (event) => this.press(event), ondblclick: (event) => this.doubleClick(event) };
    [this.head, this.notices, this.tools] = [h("div.row"), h("div.stack"), h("div.row.tools", { role: "toolbar" })];
    [this.words, this.canvas] = [h("div.words", mouse), h("div.canvas.scroll", mouse)];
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

  toggleFit() {
    api.prefer({ fit: !api.preferences.fit });
    this.draw();
  }

  /** Dragging over words selects them. Dragging onto a phrase attaches to it. */
  press(event) {
    const pressed = selectionOf(this.view, event.target);
    if (!pressed || event.button) return;
    const { start, end, phrase } = this.selection;
    const held = phrase === null && pressed.phrase === null && start <= pressed.start && pressed.end <= end ? this.selection : pressed;
    this.pressing = true;
    this.byPhrase = pressed.phrase !== null;
    this.choose(pressed, event.shiftKey);
    let target = null;
    const drag = new AbortController();
    const over = ({ clientX, clientY }) => {
      const under = selectionOf(this.view, document.elementFromPoint(clientX, clientY));
      target = under?.phrase === held.phrase ? null : (under?.phrase ?? null);
      if (target !== null) this.choose(held);
      else if (under && pressed.phrase === null && !event.shiftKey && !this.canvas.querySelector(".target")) {
        this.anchor = pressed;
        this.choose(under, true);
      }
      mark(this.canvas, "target", (at) => at === target, () => false);
    };
    const release = ({ type }) => {
      drag.abort();
      this.pressing = false;
      mark(this.canvas, "target", () => false, () => false);
      if (target !== null && type === "pointerup") act(() => this.post.edit({ action: "attach", ...held, parent: target }));
    };
    for (const [type, listener] of Object.entries({ pointermove: over, pointerup: release, pointercancel: release })) {
      window.addEventListener(type, listener, { signal: drag.signal });
    }
  }

  doubleClick({ target }) {
    if (!selectionOf(this.view, target)) return;
    const { respell, role, relabel } = this.commands;
    act((target.closest(".leaf, .spelling") ? respell : this.layer === 3 ? role : relabel).run);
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
    fill(this.notices, view.locked && h("p.notice", null, view.locked), view.problems.filter((one) => one.layer <= layer).slice(0, 3).map(problem));
    this.notices.hidden = !this.notices.children.length;
    const tool = (name) => commandButton(name === "relabel" && layer === 1 ? { ...commands.relabel, label: "Tag" } : commands[name], "", {
      disabled: Boolean(view.locked) && name !== "fit",
      class: [name === "fit" && "push", name === "fit" && api.preferences.fit && "on"],
    });
    fill(this.tools, TOOLS[layer - 1].map(tool));
    this.words.classList.toggle("compact", layer > 1);
    fill(this.words, view.sentences.map((sentence, at) => this.drawWords(sentence, at)));
    fill(this.foot, this.status, h("div.row.push", null, this.post.buttons()));
    fill(this.notes, this.post.notes());
    this.canvas.hidden = layer === 1;
    this.drawn = null;
    this.drawSelection();
  }

  /** A card for each run of tokens: as typed, above its standard words and their tags. */
  drawWords(sentence, at) {
    const { view } = this;
    const word = (run) => ({ text, label }, offset) =>
      h("span.word", { "data-word": run.start + offset }, h("span.spelling", null, text), h("span.label", null, bare(label)));
    const card = (run) =>
      h("span.run", { class: [run.changed && "changed"] },
        h("span.typed", null, run.changed && run.tokens.map((token) => h("span", null, token))),
        h("span.reading", null, view.words.slice(run.start, run.end).map(word(run))));
    return h("div.sentence", null, h("span.ordinal", null, String(at + 1)), h("div.runs", null, select.runsOf(view, sentence).map(card)));
  }

  drawSelection() {
    const { view, layer, sentence, canvas, words } = this;
    const { start, end, phrase } = this.selection;
    if (this.drawn !== sentence) {
      this.drawn = sentence;
      const last = view.locked ? "Next" : layer === 3 ? "Finish" : `Validate ${LAYERS[layer - 1].toLowerCase()}`;
      fill(this.onward, commandButton({ ...this.commands.validate, label: this.hasMoreTrees ? "Next sentence" : last }, ".primary"));
      fill(canvas, layer > 1 && drawing(view, sentence));
      scale(canvas);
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
    const node = phrase === null ? end - start === 1 && view.words[start] : view.phrases[phrase];
    const typed = Array.from(view.text).slice(...select.charactersOf(view, this.selection)).join("");
    fill(this.status, h("b", null, node ? node.label : `${end - start} words`), node && node.pin > 0 && " (pinned)", " · typed ", h("q", null, typed));
    if (this.pressing) return; // what is under the pointer must not move
    const focus = (root) => [...root.querySelectorAll(phrase === null ? `[data-word="${this.focus.start}"]` : `[data-phrase="${phrase}"]`)];
    for (const root of [canvas, words]) reveal(root, [...focus(root), ...root.querySelectorAll(".lit")]);
  }
}
