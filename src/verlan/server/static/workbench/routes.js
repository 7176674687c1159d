// Pages, by the fragment of the address: #/post/12?from=3&to=9.

import * as api from "./api.js";
import { tell } from "./dom.js";
import { setCommands } from "./keys.js";

export const pages = {};

export async function render() {
  const [path, query] = location.hash.slice(1).split("?");
  const [, name, id] = path.split("/");
  const page = document.getElementById("page");
  const known = Object.hasOwn(pages, name) ? name : "queue";
  window.onresize = null;
  setCommands((await pages[known](page, new URLSearchParams(query), Number(id))) ?? []);
  page.dataset.page = known;
  for (const link of document.querySelectorAll(".topbar nav a")) link.toggleAttribute("aria-current", link.hash === `#/${known}`);
}

export async function go(route) {
  if (location.hash !== `#${route}`) history.pushState(null, "", `#${route}`);
  document.activeElement?.blur();
  await render();
}

export async function openNext(adjudicate) {
  const { order, subcorpus } = api.preferences;
  const { id } = await api.post("/next", undefined, { order, subcorpus, adjudicate });
  if (id === null) {
    await go("/queue");
    return tell(`Nothing is left for you to ${adjudicate ? "adjudicate" : "annotate"}${subcorpus && ` in ${subcorpus}`}.`, "good");
  }
  await go(`/${adjudicate ? "adjudicate" : "post"}/${id}`);
}

let trail = { list: "/queue", routes: [] };

/** A post is being opened from a list. `routes` are those of that post and the ones after it. */
export function follow(routes) {
  trail = { list: location.hash.slice(1), routes };
}

/** On from a post that was only looked at: to the next one of its list, or back to the list. Nothing is taken. */
export function openNeighbour(id) {
  const [own, ...rest] = trail.routes;
  trail.routes = own?.split(/[/?]/)[2] === String(id) ? rest : [];
  return go(trail.routes[0] ?? trail.list);
}
