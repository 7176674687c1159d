// The server, and what this browser remembers.

import { showWaiting } from "./dom.js";

const KEY = "verlan-annotator";

/** The secret comes in the link's fragment, which no server or proxy logs, and leaves the address bar at once. */
export function takeSecret() {
  const given = location.hash.match(/^#key=([\w-]+)/)?.[1];
  if (given) {
    localStorage.setItem(KEY, given);
    history.replaceState(null, "", "#/queue");
  }
  // A tab stays with its annotator, even if another tab then opens another link.
  sessionStorage.setItem(KEY, given ?? sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "");
  return Boolean(given);
}

export function forgetSecret() {
  localStorage.removeItem(KEY);
  sessionStorage.removeItem(KEY);
}

const TIMEOUT = 30_000;
const RETRY_AFTER = [200, 500, 1000, 2000];

/** The reply and its status, or nothing if it was lost. A proxy says that by a 502 to 504 that is not JSON. */
async function attempt(method, address, body) {
  const headers = { "X-Annotator": sessionStorage.getItem(KEY), "Content-Type": "application/json" };
  try {
    const response = await fetch(address, { method, headers, body, signal: AbortSignal.timeout(TIMEOUT) });
    const { ok, status } = response;
    if (ok || response.headers.get("Content-Type")?.includes("json")) return { ok, status, reply: await response.json() };
    return [502, 503, 504].includes(status) ? null : { ok, status, reply: { detail: `The server failed (${status}).` } };
  } catch {
    return null;
  }
}

/** Without a reply, nobody knows whether an action was saved. So it is sent until there is one: see `requestName`. */
async function call(method, path, query, body) {
  for (let failures = 0; ; failures++) {
    const answer = await attempt(method, `/api${path}?${new URLSearchParams(query)}`, body);
    if (answer && failures) showWaiting(null);
    if (answer?.ok) return answer.reply;
    if (answer) throw Object.assign(new Error(answer.reply.detail), { status: answer.status });
    showWaiting("The server does not answer. Keep this page open: it tries again by itself, and ignores keys until then.");
    await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER[failures] ?? RETRY_AFTER.at(-1)));
  }
}

/** Sent with an edit or a comment, so that the server saves it once however often it arrives. */
export const requestName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

export const get = (path, query) => call("GET", path, query);
export const post = (path, body, query) => call("POST", path, query, JSON.stringify(body));

export const session = {};

const DEFAULTS = { order: "import", subcorpus: "", fit: false, zoom: 1 };
export const preferences = { ...DEFAULTS, ...JSON.parse(localStorage.getItem("verlan-preferences")) };

export function prefer(changes) {
  localStorage.setItem("verlan-preferences", JSON.stringify(Object.assign(preferences, changes)));
}

/** The comment that this person is writing on a post. It outlives the page, until the server has it. */
export function unsentComment(post) {
  const key = JSON.stringify(["verlan-comment", session.project, session.name, post]);
  return { read: () => localStorage.getItem(key) ?? "", write: (text) => (text ? localStorage.setItem(key, text) : localStorage.removeItem(key)) };
}
