// One action at a time. Keys pressed while the server answers wait their turn, so a fast typist loses none.
// If it takes longer than a typist runs ahead, the page says so, and drops them instead of replaying them later.

import { button, fill, h, showWaiting, tell } from "./dom.js";
import { palette, typeLate } from "./palette.js";

const PATIENCE = 1000;
const page = document.getElementById("page");
const help = document.getElementById("help");
const SHOWN = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Delete: "Del", Backspace: "⌫" };
let commands = [];
let everywhere = [];
let waiting = []; // what the keys and clicks that came early will do
let arrival = null; // the page that the address asks for, which is never dropped
let [busy, stalled] = [false, false];
let scene = 0;

/**
 * A command is {keys, label, run}. It may have a `group`, and a `when` that says if it applies now.
 * Only one that `repeats` runs again while its key is held. One that `validates` vouches for what is on screen.
 */
export function setCommands(own, shared = everywhere) {
  [commands, everywhere] = [own, shared];
  newScene();
}

/** Another post or layer is on screen, which a key pressed before now cannot have meant to validate. */
export function newScene() {
  scene += 1;
}

export function act(work) {
  if (!busy) run(work);
  else if (!stalled) waiting.push(() => run(work));
}

/** The address has changed. Prompts and early keys were meant for the page that is being left. */
export function arrive(work) {
  waiting = [];
  palette.close();
  help.close();
  if (busy) arrival = work;
  else run(work);
}

function stall() {
  [waiting, stalled] = [[], true];
  if (document.getElementById("waiting").hidden) showWaiting("Waiting for the server. Keys are ignored until it answers.");
}

async function run(work) {
  busy = true;
  page.setAttribute("aria-busy", "true");
  const timer = setTimeout(stall, PATIENCE);
  try {
    tell(null);
    await work();
  } catch (error) {
    waiting = []; // they were typed in the belief that this had worked
    tell(error.message, "bad");
  }
  clearTimeout(timer);
  showWaiting(null);
  const next = arrival;
  [busy, stalled, arrival] = [false, false, null];
  if (next) arrive(next);
  while (!busy && waiting.length) waiting.shift()();
  page.setAttribute("aria-busy", String(busy));
}

/** A command's work, as asked for in some scene. */
function workOf(command, seen) {
  return () => {
    if (command.validates && seen !== scene) throw new Error("That came before this was on screen, so it was not validated.");
    return command.run();
  };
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

function dispatch(event, late, seen) {
  if (palette.isOpen()) return palette.key(event, late);
  if (late && document.activeElement.matches("input")) return typeLate(document.activeElement, event);
  const command = commandFor(event);
  if (command && (command.repeats || !event.repeat)) act(workOf(command, seen));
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
  const seen = scene;
  if (busy && !forBrowser) {
    if (!stalled && !event.repeat) waiting.push(() => dispatch(event, true, seen));
    event.preventDefault();
  } else if (dispatch(event, false, seen)) event.preventDefault();
});

export const keyCap = (key) => h("kbd", null, key.replace(/[A-Za-z]+$/, (name) => SHOWN[name] ?? name));

export function commandButton(command, name = "", properties = {}) {
  // The second click of a double click lands on whatever the first has brought up.
  const onclick = ({ detail }) => (detail > 1 && (command.validates || name === ".primary")) || act(workOf(command, scene));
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
