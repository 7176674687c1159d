// The pages that list things: the queue, tree search, and the reports.

import * as api from "./api.js";
import { button, fill, h, marked, number, segmented } from "./dom.js";
import { act, commandButton } from "./keys.js";
import { go, openNext, render } from "./routes.js";

const SHELVES = { todo: "To do", started: "Started", finished: "Finished", flagged: "Flagged", disputed: "To adjudicate", final: "Final" };

function moveKeys(page, group) {
  const move = (step) => () => {
    const links = [...page.querySelectorAll(".entries a")];
    links[Math.max(0, links.indexOf(document.activeElement) + step)]?.focus();
  };
  return [
    { group, keys: ["ArrowDown"], label: "Next in the list; Enter opens it", run: move(1) },
    { group, keys: ["ArrowUp"], label: "Previous in the list", run: move(-1) },
  ];
}

const entry = (href, id, text, ...more) => h("a", { href }, h("span.muted.number", null, String(id)), h("span.post", null, text), h("span.row", null, more));

export async function queuePage(page, query) {
  const { adjudicator, double, subcorpora } = api.session;
  const { order, subcorpus } = api.preferences;
  const shelf = Object.hasOwn(SHELVES, query.get("shelf")) ? query.get("shelf") : "todo";
  const at = Math.max(0, Number(query.get("page")) || 0);
  const { sizes, posts, page_size } = await api.get("/posts", { shelf, order, subcorpus, page: at });
  const shelves = Object.keys(SHELVES).filter((name) => name !== "disputed" || (adjudicator && double) || sizes.disputed);
  const show = (name, index = 0) => go(`/queue?shelf=${name}&page=${index}`);
  const choose = (changes) => (api.prefer(changes), at ? show(shelf) : render());
  const turn = (step) => () => show(shelves.at((shelves.indexOf(shelf) + step) % shelves.length));
  const group = "Queue";
  const annotate = { group, keys: ["n"], label: "Annotate", about: "Annotate the next post", run: () => openNext(false) };
  const adjudicate = { group, keys: ["a"], label: "Adjudicate", about: "Adjudicate the next post", run: () => openNext(true) };
  const option = (value, label, current) => h("option", { value, selected: value === current }, label);
  const menu = (name, label, options) => h("select", { "aria-label": label, onchange: ({ target }) => act(() => choose({ [name]: target.value })) }, options);
  const line = ({ id, text, subcorpus: part, confidence, flagged }) =>
    entry(
      `#/${shelf === "disputed" ? "adjudicate" : "post"}/${id}`, id, text,
      Boolean(flagged) && h("span.badge.bad", null, "flagged"),
      h("span.badge", null, part),
      confidence !== null && h("meter", { value: confidence, title: `The model is ${Math.round(100 * confidence)}% sure` }),
    );
  const pager = (label, index) => button("", { disabled: index < 0 || index * page_size >= sizes[shelf], onclick: () => act(() => show(shelf, index)) }, label);
  const range = `${number(at * page_size + 1)}–${number(at * page_size + posts.length)} of ${number(sizes[shelf])}`;
  fill(
    page,
    h("div.row", null, h("h1", null, "Queue"), h("div.row.push", null,
      menu("subcorpus", "Subcorpus", [option("", "Every subcorpus", subcorpus), subcorpora.map((name) => option(name, name, subcorpus))]),
      menu("order", "Order", [option("import", "In order of import", order), option("confidence", "Least sure first", order)]),
      shelves.includes("disputed") && commandButton(adjudicate),
      commandButton(annotate, ".primary"))),
    h("div.scroll", null, segmented(shelves.map((name) => [name, SHELVES[name], " ", h("b", null, number(sizes[name]))]), shelf, (name) => act(() => show(name)))),
    posts.length
      ? h("div.card.entries", null, posts.map(line))
      : h("p.card.empty.muted", null, subcorpora.length ? "No posts here." : ["The project is empty. Add posts with ", h("code", null, "verlan annotate import"), "."]),
    sizes[shelf] > page_size && h("div.row", null, h("span.muted.small", null, range), h("div.row.push", null, pager("Previous", at - 1), pager("Next", at + 1))),
  );
  return [
    annotate,
    ...(shelves.includes("disputed") ? [adjudicate] : []),
    { group, keys: ["o"], label: "Change the order", run: () => choose({ order: order === "import" ? "confidence" : "import" }) },
    { group, keys: ["ArrowLeft"], label: "Previous list", run: turn(-1) },
    { group, keys: ["ArrowRight"], label: "Next list", run: turn(1) },
    ...moveKeys(page, group),
  ];
}

const EXAMPLES = [
  ["@NP < @PP", "an NP with a PP as a child"],
  ["@PP !< @NP", "a PP with no NP child"],
  ["/-SUJ|-SBJ/ << /^@/", "a subject with a handle in it"],
  ["@NP $+ @NP", "an NP just before a sister NP"],
];

export function searchPage(page, query) {
  const [pattern, typed] = [query.get("pattern") ?? "", query.get("typed") === "true"];
  const route = (text, asTyped) => `/search?${new URLSearchParams({ pattern: text, typed: asTyped })}`;
  const input = h("input.pattern", { value: pattern, "aria-label": "Pattern", placeholder: "@NP < @PP", spellcheck: "false", autocapitalize: "off" });
  const box = h("input", { type: "checkbox", checked: typed });
  const onsubmit = (event) => (event.preventDefault(), act(() => go(route(input.value, box.checked))));
  const [results, status] = [h("div.card.entries", { hidden: true }), h("div.row.muted.small", { role: "status" })];
  const example = ([text, meaning]) => h("tr", null, h("td", null, h("a", { href: `#${route(text, typed)}` }, h("code", null, text))), h("td", null, meaning));
  fill(
    page,
    h("h1", null, "Search"),
    h("form.row", { onsubmit }, input, h("label.small", null, box, " as typed"), h("button.primary", null, "Search")),
    !pattern && h("section.card", null, h("p.muted", null, "Patterns are those of Tregex, over the trees that you may see."), h("table", null, EXAMPLES.map(example))),
    results,
    status,
  );

  // A large project is searched a part at a time, until a page is full or the annotator leaves.
  async function more(after) {
    const enough = results.children.length + 50;
    while (after !== null && results.children.length < enough && results.isConnected) {
      const reply = await api.get("/search", { pattern, typed, after });
      for (const { post, text, start, end, label } of reply.hits) {
        const href = `#/post/${post}?${new URLSearchParams({ from: start, to: end, label })}`;
        results.append(entry(href, post, marked(text, start, end, 45), h("span.badge", null, label)));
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

export async function reportsPage(page) {
  const tables = await api.get("/reports");
  const shown = (value, fractional) => (typeof value !== "number" ? value : fractional ? value.toFixed(2) : number(value));
  const table = ({ title, columns, rows, note, fractional }) => {
    const cell = (tag, value, at) => h(tag, { class: [typeof rows[0]?.[at] === "number" && "number"] }, shown(value, fractional[at]));
    const body = rows.map((row) => h("tr", null, row.map((value, at) => cell("td", value, at))));
    const head = h("tr", null, columns.map((name, at) => cell("th", name, at)));
    const size = columns.length > 6 ? "whole" : title.startsWith("Agreement by") ? "third" : "half";
    return h("section.card", { class: [size] }, h("h2", null, title), h("div.scroll", null, h("table", null, head, body)), note && h("p.muted.small", null, note));
  };
  const { adjudicator, double } = api.session;
  const absent = adjudicator ? "Agreement appears here once two annotators have finished the same post." : "Agreement is shown to adjudicators.";
  const scored = tables.some(({ title }) => title === "Agreement");
  fill(page, h("h1", null, double ? "Progress and agreement" : "The project"), h("div.reports", null, tables.map(table)), double && !scored && h("p.muted", null, absent));
}
