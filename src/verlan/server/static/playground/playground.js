// Analyses the post as it is typed, and lights up the characters of whatever the pointer is on.

import { ask, download, element } from "./page.js";
import { sentenceCard } from "./sentence.js";

const EXAMPLES = {
  fr: [
    "g pa envi de resté tt seul ce soir 😂",
    "slt tu vien demain ? jsp si jpeux venir avec toi :(",
    "jadore ce film mais la fin c nimporte quoi mdr",
  ],
  en: [
    "omg i dont kno why ppl r sooo mad about this 😂",
    "gonna b late 4 dinner, sry :( u can start without me",
    "cant wait 2 see u guys tmrw #weekend",
  ],
};
const PAUSE_MS = 150;

const byId = (id) => document.getElementById(id);
const post = byId("post");
const state = { model: null, view: "typed", example: 0, analysis: null, asked: 0, timer: 0 };

async function analyse() {
  const asked = ++state.asked;
  const batch = { texts: [post.value], lang: state.model.name, svg: true, noisiness: true };
  let analysis = null;
  let problem = "";
  try {
    [analysis] = (await ask("/api/parse", JSON.stringify(batch))).documents;
  } catch (error) {
    problem = error.message;
  }
  if (asked !== state.asked) return; // The post has changed since.
  state.analysis = analysis;
  showProblem(problem);
  show();
}

function show() {
  const { text = "", normalized = "", noisiness, sentences = [] } = state.analysis ?? {};
  const characters = Array.from(text); // Offsets count code points.
  byId("standard").textContent = normalized;
  byId("standard").hidden = byId("toolbar").hidden = !sentences.length;
  const gauge = byId("noisiness");
  gauge.hidden = !sentences.length || noisiness === undefined;
  gauge.querySelector("meter").value = noisiness ?? 0;
  gauge.querySelector("output").value = noisiness?.toFixed(1);
  const cards = sentences.map((sentence, index) => sentenceCard(sentence, index + 1, state.view, characters));
  byId("sentences").replaceChildren(...cards);
}

function showProblem(message) {
  Object.assign(byId("error"), { textContent: message, hidden: !message });
}

/** The mirror lies under the text area: it gives it its height, and shows the lit characters. */
function mirror(from = 0, to = 0) {
  const characters = Array.from(post.value);
  const piece = (start, end) => characters.slice(start, end).join("");
  const lit = from < to ? element("mark", {}, piece(from, to)) : "";
  byId("mirror").replaceChildren(piece(0, from), lit, `${piece(to)} `);
}

function light(target) {
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  const node = post.value === state.analysis?.text ? target?.closest("[data-from]") : null;
  if (!node) return mirror();
  const [from, to] = [Number(node.dataset.from), Number(node.dataset.to)];
  mirror(from, to);
  node.classList.add("lit");
  for (const other of node.closest(".sentence").querySelectorAll(".leaf, .link")) {
    if (other.dataset.from < to && other.dataset.to > from) other.classList.add("lit");
  }
}

function press(button) {
  for (const other of button.parentElement.children) other.ariaPressed = other === button;
}

function showExample() {
  const examples = EXAMPLES[state.model.language];
  post.value = examples?.[state.example % examples.length] ?? "";
  mirror();
}

function modelButton(model) {
  const button = element("button", { value: model.name }, model.title);
  button.onclick = () => {
    press(button);
    state.model = model;
    byId("example").hidden = !EXAMPLES[model.language];
    post.lang = byId("standard").lang = byId("mirror").lang = model.language;
    if (!post.value || Object.values(EXAMPLES).flat().includes(post.value)) showExample();
    analyse();
  };
  return button;
}

post.oninput = () => {
  mirror();
  state.asked++;
  clearTimeout(state.timer);
  if (state.model) state.timer = setTimeout(analyse, PAUSE_MS);
};
byId("example").onclick = () => {
  state.example++;
  showExample();
  analyse();
};
for (const button of byId("views").children) {
  button.onclick = () => {
    press(button);
    state.view = button.value;
    show();
  };
}
byId("sentences").onpointerover = ({ target }) => light(target);
byId("sentences").onmouseleave = () => light(null);
byId("save-brackets").onclick = () => {
  const key = state.view === "standard" ? "normalized_tree" : "tree";
  download("trees.mrg", "text/plain", state.analysis.sentences.map((sentence) => `${sentence[key]}\n`).join(""));
};
byId("save-json").onclick = () => {
  const withoutDrawings = (key, value) => (key.endsWith("svg") ? undefined : value);
  download("post.jsonl", "application/jsonl", `${JSON.stringify(state.analysis, withoutDrawings)}\n`);
};

try {
  const models = await ask("/api/models");
  const buttons = models.map(modelButton);
  byId("models").append(...buttons);
  const preferred = models.findIndex((model) => navigator.language.startsWith(model.language));
  buttons[Math.max(preferred, 0)].click();
} catch (error) {
  showProblem(error.message);
}
