// Tree search.

import * as api from "./api.js";
import { fill, h, marked, number } from "./dom.js";
import { act } from "./keys.js";
import { meaning } from "./labels.js";
import { entry, moveKeys } from "./lists.js";
import { go } from "./routes.js";

const EXAMPLES = [
  ["@NP < @PP", "an NP with a PP as a child"],
  ["@PP !< @NP", "a PP with no NP child"],
  ["/-SUJ|-SBJ/ << /^@/", "a subject with a handle in it"],
  ["@NP $+ @NP", "an NP just before a sister NP"],
];

export function searchPage(page, query) {
  const [pattern, typed] = [query.get("pattern") ?? "", query.get("typed") === "true"];
  const { states } = api.session;
  const state = Object.hasOwn(states, query.get("state")) ? query.get("state") : "";
  const route = (text) => `/search?${new URLSearchParams({ pattern: text, typed: box.checked, state: menu.value })}`;
  const input = h("input.pattern", { value: pattern, "aria-label": "Pattern", placeholder: "@NP < @PP", spellcheck: "false", autocapitalize: "off" });
  const box = h("input", { type: "checkbox", checked: typed });
  const onsubmit = (event) => (event.preventDefault(), act(() => go(route(input.value))));
  const option = ([value, name]) => h("option", { value, selected: value === state }, name);
  const menu = h("select", { "aria-label": "State", onchange: (event) => input.value && onsubmit(event) }, Object.entries({ "": "In any state", ...states }).map(option));
  const [results, status] = [h("div.card.entries", { hidden: true }), h("div.row.muted.small", { role: "status" })];
  const example = ([text, finds]) => h("tr", null, h("td", null, h("a", { href: `#${route(text)}` }, h("code", null, text))), h("td", null, finds));
  fill(
    page,
    h("h1", null, "Search"),
    h("form.row", { onsubmit }, input, h("label.small", null, box, " as typed"), menu, h("button.primary", null, "Search")),
    !pattern && h("section.card", null, h("p.muted", null, "Patterns are those of Tregex, over the trees that you may see."), h("table", null, EXAMPLES.map(example))),
    results,
    status,
  );

  // A large project is searched a part at a time, until a page is full or the annotator leaves.
  async function more(after) {
    const enough = results.children.length + 50;
    while (after !== null && results.children.length < enough && results.isConnected) {
      const reply = await api.get("/search", { pattern, typed, state, after });
      for (const { post, state, text, start, end, words, label } of reply.hits) {
        const href = `#/post/${post}?${new URLSearchParams({ from: start, to: end, start: words[0], end: words[1], label })}`;
        const badge = h("span.badge", { title: meaning("phrase", label) || meaning("tag", label) }, label);
        results.append(entry(href, post, marked(text, start, end, 45), badge, h("span.badge.state", { class: [state === "final" && "good"] }, states[state])));
      }
      results.hidden = !results.children.length;
      after = reply.after;
      const count = `${number(results.children.length)} ${results.children.length === 1 ? "match" : "matches"}`;
      fill(status, after === null ? `${count} in the project.` : `${count} in the first ${number(after)} of ${number(reply.last)} posts.`);
    }
    if (after !== null) status.append(h("button", { onclick: ({ target }) => (target.remove(), search(after)) }, "More"));
  }
  const search = (after) => more(after).catch((error) => (fill(status, h("p.notice.bad", null, error.message)), input.focus()));
  if (pattern) search(0);
  else input.focus();
  return moveKeys(page, "Search");
}
