// The queue, and what it shares with the other list of posts, search.

import * as api from "./api.js";
import { button, fill, h, number, segmented } from "./dom.js";
import { act, commandButton } from "./keys.js";
import { follow, go, openNext, render } from "./routes.js";

const SHELVES = { todo: "To do", started: "Started", finished: "Finished", flagged: "Flagged", disputed: "To adjudicate", final: "Final" };

export function moveKeys(page, group) {
  const move = (step) => () => {
    const links = [...page.querySelectorAll(".entries a")];
    links[Math.max(0, links.indexOf(document.activeElement) + step)]?.focus();
  };
  return [
    { group, keys: ["ArrowDown"], label: "Next in the list; Enter opens it", repeats: true, run: move(1) },
    { group, keys: ["ArrowUp"], label: "Previous in the list", repeats: true, run: move(-1) },
  ];
}

export function entry(href, id, text, ...more) {
  const onclick = ({ currentTarget }) => {
    const links = [...currentTarget.parentElement.children];
    follow(links.slice(links.indexOf(currentTarget)).map((link) => link.hash.slice(1)));
  };
  return h("a", { href, onclick }, h("span.muted.number", null, String(id)), h("span.post", null, text), h("span.row", null, more));
}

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
  const line = ({ id, text, subcorpus: part, confidence, flagged, answered }) =>
    entry(
      `#/${shelf === "disputed" ? "adjudicate" : "post"}/${id}`, id, text,
      Boolean(flagged) && h("span.badge.bad", null, "flagged"),
      Boolean(answered) && h("span.badge.good", null, "answered"),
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
