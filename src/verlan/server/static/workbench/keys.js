// One action at a time. Keys pressed while the server answers wait their turn, so a fast typist loses none.

import { button, fill, h, tell } from "./dom.js";
import { palette, typeLate } from "./palette.js";

const page = document.getElementById("page");
const help = document.getElementById("help");
const SHOWN = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Delete: "Del", Backspace: "⌫" };
let commands = [];
let everywhere = [];
let waiting = [];
let running = Promise.resolve();
let pending = 0;

/** A command is {keys, label, run}, and may have a `group`, and a `when` that says if it applies now. */
export function setCommands(own, shared = everywhere) {
  [commands, everywhere] = [own, shared];
}

export function act(work) {
  pending += 1;
  page.setAttribute("aria-busy", "true");
  running = running.then(async () => {
    try {
      tell(null);
      await work();
    } catch (error) {
      waiting = []; // they were typed in the belief that this had worked
      tell(error.message, "bad");
    }
    pending -= 1;
    while (!pending && waiting.length) dispatch(waiting.shift(), true);
    page.setAttribute("aria-busy", String(pending > 0));
  });
}

function nameOf(event) {
  // Digits go by their place, since a French keyboard needs Shift for them.
  const key = /^Digit[123]$/.test(event.code) && event.key !== "!" ? event.code.at(-1) : event.key;
  if (event.ctrlKey || event.metaKey) return `Ctrl+${event.shiftKey ? "Shift+" : ""}${key.toLowerCase()}`;
  if (/^[a-z]$/i.test(key)) return event.shiftKey ? key.toUpperCase() : key.toLowerCase();
  return event.shiftKey && key.length > 1 ? `Shift+${key}` : key;
}

function commandFor(event) {
  const name = nameOf(event);
  return [...commands, ...everywhere].find((command) => command.keys.includes(name) && (command.when?.() ?? true));
}

function dispatch(event, late) {
  if (palette.isOpen()) return palette.key(event, late);
  if (late && document.activeElement.matches("input")) return typeLate(document.activeElement, event);
  const command = commandFor(event);
  if (command) act(command.run);
  return Boolean(command);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing || event.altKey || help.open || ["Shift", "Control", "Meta"].includes(event.key)) return;
  if (!palette.isOpen() && event.target.closest("#page, header")) {
    if (event.key === "Escape") return event.target.blur();
    if (event.target.closest("input, select")) return;
    if (event.target.closest("a, button, summary") && ["Enter", " "].includes(event.key)) return;
  }
  const forBrowser = /^(Tab|F\d+)$/.test(event.key) || ((event.ctrlKey || event.metaKey) && !commandFor(event));
  if (pending && !forBrowser) {
    waiting.push(event);
    event.preventDefault();
  } else if (dispatch(event, false)) event.preventDefault();
});

export const keyCap = (key) => h("kbd", null, key.replace(/[A-Za-z]+$/, (name) => SHOWN[name] ?? name));

export function commandButton(command, name = "", properties = {}) {
  const onclick = () => act(command.run);
  return button(name, { onclick, title: command.about, ...properties }, command.label, keyCap(command.keys[0]));
}

export function showHelp() {
  const groups = Map.groupBy([...commands, ...everywhere], (command) => command.group);
  const line = ({ keys, label, about }) => [h("dt", null, keys.map(keyCap)), h("dd", null, about ?? label)];
  const section = ([name, own]) => h("section", null, h("h3", null, name), h("dl", null, own.map(line)));
  const close = h("button.quiet.push", { onclick: () => help.close() }, "Close", keyCap("Esc"));
  fill(help, h("div.row", null, h("h2", null, "Keys"), close), h("div.columns", null, [...groups].map(section)));
  help.showModal();
}
