// Start-up: who is this, and which page do they want?

import { adjudicationPage } from "./adjudication.js";
import * as api from "./api.js";
import { button, fill, h } from "./dom.js";
import { editorPage } from "./editor.js";
import { arrive, setCommands, showHelp } from "./keys.js";
import { queuePage } from "./lists.js";
import { reportsPage } from "./reports.js";
import { go, pages, render } from "./routes.js";
import { searchPage } from "./search.js";

Object.assign(pages, { queue: queuePage, search: searchPage, reports: reportsPage, post: editorPage, adjudicate: adjudicationPage });

const group = "Pages";
const EVERYWHERE = [
  { group, keys: ["q"], label: "Queue", run: () => go("/queue") },
  { group, keys: ["/"], label: "Search", run: () => go("/search") },
  { group, keys: ["p"], label: "Progress and agreement", run: () => go("/reports") },
  { group, keys: ["?"], label: "These keys", run: showHelp },
];

async function start() {
  try {
    Object.assign(api.session, await api.get("/session"));
  } catch (error) {
    const how = h("p.muted", null, "Whoever runs the project makes a link with ", h("code", null, "verlan annotate invite PROJECT NAME"), ".");
    setCommands([], []);
    fill(document.getElementById("who"));
    return fill(document.getElementById("page"), h("section.card.empty", null, h("h1", null, "Treebank workbench"), h("p", null, error.message), how));
  }
  const { project, name, subcorpora } = api.session;
  if (!subcorpora.includes(api.preferences.subcorpus)) api.prefer({ subcorpus: "" });
  document.title = `${project} · Verlan`;
  const leave = () => (api.forgetSecret(), location.reload());
  fill(document.getElementById("who"), `${project} · ${name} `, button(".quiet", { onclick: leave }, "Sign out"));
  setCommands([], EVERYWHERE);
  await render();
}

document.getElementById("keys").addEventListener("click", (event) => {
  event.preventDefault();
  showHelp();
});
window.addEventListener("hashchange", () => {
  document.activeElement?.blur();
  arrive(api.takeSecret() || !api.session.name ? start : render);
});
api.takeSecret();
arrive(start);
