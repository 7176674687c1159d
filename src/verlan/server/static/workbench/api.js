// The server, and what this browser remembers.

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

async function call(method, path, query, body) {
  const headers = { "X-Annotator": sessionStorage.getItem(KEY), "Content-Type": "application/json" };
  let response;
  try {
    response = await fetch(`/api${path}?${new URLSearchParams(query)}`, { method, headers, body });
  } catch {
    throw new Error("The server does not answer, so your last action was not saved. All before it was.");
  }
  const reply = await response.json().catch(() => ({ detail: `The server failed (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(reply.detail), { status: response.status });
  return reply;
}

export const get = (path, query) => call("GET", path, query);
export const post = (path, body, query) => call("POST", path, query, JSON.stringify(body));

export const session = {};

const DEFAULTS = { order: "import", subcorpus: "", fit: false };
export const preferences = { ...DEFAULTS, ...JSON.parse(localStorage.getItem("verlan-preferences")) };

export function prefer(changes) {
  localStorage.setItem("verlan-preferences", JSON.stringify(Object.assign(preferences, changes)));
}
