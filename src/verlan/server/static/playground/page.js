// What the playground and the API reference share.

/** An element with properties and children. A string child is always text, never markup. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** The JSON at `path`, posting `body` if there is one. A refusal throws with the server's sentence. */
export async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const response = await fetch(path, body === undefined ? {} : post).catch(() => {
    throw new Error("The server does not answer. Is verlan serve still running?");
  });
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `The server failed (${response.status}).`);
  return answer;
}

export function download(name, type, content) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
