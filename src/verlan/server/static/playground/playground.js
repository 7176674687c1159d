// Analyses the post as it is typed. What is shown and downloaded is always the analysis of the text in the box.

import { readAddress, writeAddress } from "./address.js";
import { analyse, cancel, persist, servedModels } from "./client.js";
import { post } from "./editor.js";
import { examplesIn, isExample } from "./examples.js";
import { byId, download, element } from "./page.js";
import { pin } from "./pointing.js";
import { sentenceCard } from "./sentence.js";

const PAUSE_MS = 150;
const LANGUAGE_NAMES = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

const state = { lang: "auto", view: "typed", models: [], wantsExample: false, result: null, ownText: "", timer: 0 };

const remember = (options) => writeAddress({ ...state, text: post.value }, options);

/** The model that the user chose, or the only one. With none, the server picks by the post's language. */
function namedModel() {
  return state.models.find((model) => model.name === state.lang || state.models.length === 1);
}

function examples() {
  return examplesIn((namedModel() ? [namedModel()] : state.models).map((model) => model.language));
}

function update() {
  markOutOfDate();
  persist(work, {
    onDone(result) {
      show(result);
      showLanguageNotice(result);
    },
    onSlow() {
      show(null);
      notify("warn", "Waiting for the server…", { "Ask again": update });
    },
    onFailure(error, willRetry) {
      show(null);
      if (error.status === 401) notify("bad", "The server wants its token again.", { "Enter it": () => location.reload() });
      else if (willRetry) notify("bad", `${error.message} This page will go on by itself when it is back.`);
      else notify("bad", error.message, error.status >= 500 ? { "Ask again": update } : {});
    },
  });
}

async function work(signal) {
  const models = await servedModels(signal);
  if (models !== state.models) {
    state.models = models;
    const choices = models.length > 1 ? [{ name: "auto", title: "Automatic" }, ...models] : models;
    const button = ({ name, title }) => element("button", { value: name, onclick: () => choose(name) }, title);
    byId("models").replaceChildren(...choices.map(button));
  }
  if (state.wantsExample) {
    state.wantsExample = false;
    post.value = examples()[0] ?? "";
  }
  showChoices();
  return analyse(post.value, namedModel(), models, signal);
}

/** Until its replacement comes, the old analysis fades and can be neither pointed at nor downloaded. */
function markOutOfDate() {
  cancel();
  clearTimeout(state.timer);
  setBusy(true);
  pin(null);
}

function setBusy(isBusy) {
  byId("sentences").ariaBusy = byId("standard").ariaBusy = byId("noisiness").ariaBusy = isBusy;
  for (const button of document.querySelectorAll("#toolbar button, #sentences button")) button.disabled = isBusy;
}

function show(result) {
  state.result = result;
  const { text = "", normalized = "", noisiness, sentences = [] } = result?.analysis ?? {};
  pin(null);
  post.lang = byId("standard").lang = result?.model?.language ?? "";
  byId("standard").textContent = normalized;
  byId("standard").hidden = byId("toolbar").hidden = !sentences.length;
  byId("views").hidden = byId("save-brackets").hidden = !sentences.some((sentence) => sentence.tree);
  byId("noisiness").hidden = !sentences.length || noisiness === undefined;
  byId("gauge").value = noisiness ?? 0;
  byId("gauge").nextElementSibling.textContent = noisiness?.toFixed(1);
  const shown = { characters: Array.from(text), meanings: result?.meanings };
  const cards = sentences.map((sentence, index) => sentenceCard(shown, sentence, index + 1, state.view));
  byId("sentences").replaceChildren(...cards);
  setBusy(false);
  showChoices();
}

function showChoices() {
  const named = namedModel();
  for (const button of byId("models").children) {
    button.ariaPressed = button.value === (named?.name ?? "auto");
    button.classList.toggle("found", !named && button.value === state.result?.model?.name);
  }
  for (const button of byId("views").children) button.ariaPressed = button.value === state.view;
  byId("example").hidden = !examples().length;
  byId("restore").hidden = !state.ownText || !isExample(post.value);
}

/** Says so when the post seems to be in another language than the model's, and offers a way on. */
function showLanguageNotice({ language, model }) {
  if (!language || language === model?.language || (model && language === "und")) return notify();
  const name = language !== "und" && LANGUAGE_NAMES.of(language);
  const better = state.models.find((one) => one.language === language);
  const offers = (models) => Object.fromEntries(models.map((one) => [`Read it as ${one.title}`, () => choose(one.name)]));
  if (better) return notify("warn", `This looks like ${name ?? better.title}.`, offers([better]));
  const message = `This looks like ${name || "another language"}, for which this server has no model.`;
  notify("warn", message, offers(model ? [] : state.models));
}

/** Shows a message with a button for each action, or with no message, nothing. */
function notify(look, message = "", actions = {}) {
  const notices = byId("notices");
  if (message === (notices.querySelector("span")?.textContent ?? "")) return; // It would be read aloud again.
  const buttons = Object.entries(actions).map(([label, onclick]) => element("button", { onclick }, label));
  const notice = element("div", { className: `notice row ${look}` }, element("span", {}, message), ...buttons);
  notices.replaceChildren(...(message ? [notice] : []));
}

function choose(lang) {
  state.lang = lang;
  if (isExample(post.value) && !examples().includes(post.value)) post.value = examples()[0] ?? "";
  remember();
  update();
}

/** Puts a text in the box as a new page of the history, so that Back returns to the one that was there. */
function replaceText(text) {
  remember();
  if (!isExample(post.value)) state.ownText = post.value;
  post.value = text;
  remember({ asNewPage: true });
  update();
}

function openAddress() {
  const { text, lang, view } = readAddress();
  Object.assign(state, { lang, view, wantsExample: text === null });
  post.value = text ?? "";
  update();
}

post.oninput = () => {
  state.wantsExample = false;
  markOutOfDate();
  state.timer = setTimeout(() => {
    remember();
    update();
  }, PAUSE_MS);
};
post.onchange = () => remember();
byId("example").onclick = () => {
  const texts = examples();
  replaceText(texts[(texts.indexOf(post.value) + 1) % texts.length]);
};
byId("restore").onclick = () => replaceText(state.ownText);
for (const button of byId("views").children) {
  button.onclick = () => {
    state.view = button.value;
    remember();
    show(state.result);
  };
}
byId("save-brackets").onclick = () => {
  const key = state.view === "standard" ? "normalized_tree" : "tree";
  download("trees.mrg", "text/plain", state.result.analysis.sentences.map((one) => `${one[key]}\n`).join(""));
};
byId("save-json").onclick = () => {
  const withoutDrawings = (key, value) => (key.endsWith("svg") ? undefined : value);
  download("post.jsonl", "application/jsonl", `${JSON.stringify(state.result.analysis, withoutDrawings)}\n`);
};
window.onhashchange = openAddress;
openAddress();
