// What the playground and the API reference share.

export const byId = (id) => document.getElementById(id);

/** An element with properties and children. A string child is always text, never markup. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** Text in which each stretch between two `mark` characters becomes an element called `name`. */
export function marked(text, mark, name) {
  return text.split(mark).map((part, index) => (index % 2 ? element(name, {}, part) : part));
}

/** The response at `path`, posting `body` if there is one. With no response, it throws an error with no status. */
export function send(path, body, signal) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  return fetch(path, { ...(body === undefined ? {} : post), signal }).catch(() => {
    throw new Error("The server does not answer.");
  });
}

/** The JSON at `path`. A refusal throws an error with the server's sentence and its `status`. */
export async function ask(path, body, signal) {
  const response = await send(path, body, signal);
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  if (response.ok) throw new Error("The server's answer was cut short.");
  const message = answer?.detail ?? `The server failed (${response.status}).`;
  throw Object.assign(new Error(message), { status: response.status });
}

export function download(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** A probability as a percentage. It is rounded down, so that only certainty reads 100%. */
export const percent = (probability) => `${Math.floor(100 * probability + 1e-9)}%`;
