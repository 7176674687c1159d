// Adjudication: the two annotators' trees side by side, and one key to take either answer to each difference.

import * as api from "./api.js";
import { button, fill, h, marked } from "./dom.js";
import { act, commandButton, keyCap } from "./keys.js";
import { explainOnHover, meaning } from "./labels.js";
import { Post } from "./post.js";
import { go, pages } from "./routes.js";
import { drawing, mark, reveal, scale, zoomCommands } from "./trees.js";

const LETTERS = ["A", "B"];

export async function adjudicationPage(page, query, id) {
  const view = await api.post(`/posts/${id}/adjudication`);
  if (view.sides.length < 2) {
    history.replaceState(null, "", `#/post/${id}`);
    return pages.post(page, query, id);
  }
  const post = new Post(view, draw);
  const undecided = (from = 0) => post.view.differences.findIndex(({ decision }, at) => at >= from && decision === null);
  let current = Math.max(0, undecided());
  const [head, text, list, foot, notes] = [h("div.row"), h("p.post", { tabindex: 0 }), h("div.differences"), h("div.row.foot"), h("div.notes")];
  const canvases = ["A's tree", "B's tree", "Result"].map((name) => h("div.canvas.scroll", { tabindex: 0, role: "group", "aria-label": name, onpointerover: explainOnHover }));
  const pane = (at, ...title) => h("section.card.pane", { class: [`side-${at}`] }, h("h2", null, title), canvases[at]);
  const sidePane = ({ name }, at) => pane(at, h("span.letter", null, LETTERS[at]), name);

  function show(at) {
    current = Math.max(0, Math.min(at, post.view.differences.length - 1));
    draw();
  }

  async function take(side, difference) {
    await post.edit({ action: "take", side, difference });
    show([undecided(current), undecided(), current].find((at) => at >= 0));
  }

  const group = "Adjudication";
  const characters = () => post.view.differences[current]?.characters ?? [0, 0];
  const commands = {
    first: { group, keys: ["a", "ArrowLeft"], label: "Take A's answer", run: () => take(0, current) },
    second: { group, keys: ["b", "ArrowRight"], label: "Take B's answer", run: () => take(1, current) },
    allFirst: { group, keys: ["A"], label: "Take A for all that is undecided", run: () => take(0, null) },
    allSecond: { group, keys: ["B"], label: "Take B for all that is undecided", run: () => take(1, null) },
    up: { group, keys: ["ArrowUp"], label: "Previous difference", repeats: true, run: () => show(current - 1) },
    down: { group, keys: ["ArrowDown"], label: "Next difference", repeats: true, run: () => show(current + 1) },
    edit: { group, keys: ["e"], label: "Edit", about: "Edit the result, when neither is right", run: () => go(`/post/${id}?from=${characters()[0]}&to=${characters()[1]}`) },
    ...zoomCommands(draw),
    finish: { group, keys: ["Enter"], label: "Finish", about: "Make the result final, and go on", validates: true, run: () => post.edit({ action: "finish" }).then(() => post.next()) },
    ...post.commands,
  };

  function row({ kind, sides, decision }, at) {
    const answer = ({ lines }, side) =>
      button(`.answer.side-${side}`, { "aria-pressed": String(decision === side), onclick: () => act(() => ((current = at), take(side, at))) },
        h("span.post", null, lines.join("\n")), at === current && keyCap("ab"[side]));
    const state = decision === null ? h("span.badge", null, "open") : h("span.badge.good", null, LETTERS[decision] ?? "edited");
    return h("div.difference", { class: [at === current && "current"] }, button(".quiet.kind", { onclick: () => act(() => show(at)) }, `${at + 1}. ${kind}`), sides.map(answer), state);
  }

  /** The sentences of one version that the current difference touches. */
  function drawTrees(version, side) {
    const [from, to] = characters();
    const runs = version.runs.filter((run) => run.from < to && from < run.to);
    const touched = (at) => runs.some((run) => run.start <= at && at < run.end);
    const reach = Number(post.view.differences[current]?.kind === "sentences"); // a break concerns the sentence before, too
    const sentences = version.sentences.filter(({ start, end }) => !runs.length || runs.some((run) => start <= run.start && run.start < end + reach));
    const canvas = fill(canvases[side], sentences.map((sentence) => drawing(version, sentence)));
    const among = (differences, part) => (at) => differences.some(({ sides }) => sides[side]?.[part].includes(at));
    const { differences } = post.view;
    const own = differences.slice(current, current + 1);
    mark(canvas, "differs", among(differences, "phrases"), among(differences, "words"));
    mark(canvas, "selected", among(own, "phrases"), among(own, "words"));
    mark(canvas, "lit", () => false, touched);
    scale(canvas);
    canvas.scrollTop = canvas.scrollHeight;
    const order = own[0]?.kind === "phrase" ? [".selected", ".lit"] : [".lit"];
    reveal(canvas, order.flatMap((name) => [...canvas.querySelectorAll(name)]), canvas.clientWidth / 3);
  }

  /** What the labels of the current difference mean. */
  function glossary() {
    const { sides, differences } = post.view;
    const labels = (differences[current]?.sides ?? []).flatMap(({ words, phrases }, side) => [
      ...phrases.map((at) => [sides[side].phrases[at].label, "phrase"]),
      ...words.map((at) => [sides[side].words[at].label, "tag"]),
    ]);
    return [...new Map(labels)].map(([label, kind]) => [" · ", h("b", null, label), " ", meaning(kind, label)]);
  }

  function draw() {
    const { differences, sides, problems } = post.view;
    const left = differences.filter(({ decision }) => decision === null).length;
    fill(head, post.title(), h("div.row.push", null, [commands.zoomOut, commands.zoomIn, commands.fit, commands.edit].map((command) => commandButton(command)), commandButton(commands.finish, left ? "" : ".primary")));
    fill(text, marked(post.view.text, ...characters()));
    fill(list, differences.length ? differences.map(row) : h("p.muted", null, "The two versions are the same."));
    const status = problems[0]?.message ?? `${differences.length - left} of ${differences.length} differences decided`;
    fill(foot, h("span.muted.small.status", { role: "status" }, status, glossary()), h("div.row.push", null, post.buttons()));
    fill(notes, post.notes());
    [...sides, post.view].forEach(drawTrees);
    reveal(list, [...list.querySelectorAll(".current")]);
  }

  fill(page, head, h("section.card.desk", null, text, list, foot), h("div.sides", null, view.sides.map(sidePane)), pane(2, "Result"), notes);
  draw();
  window.onresize = draw;
  window.scrollTo(0, 0);
  return Object.values(commands);
}
