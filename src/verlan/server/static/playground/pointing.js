// Pointing at the analysis, by mouse, touch or keyboard. An item is whatever can be pointed at:
//
//   node      its element
//   parts     other elements that belong to it, such as a word's tag
//   from, to  its characters in the post
//   isWord    words light up with any item that covers them, and the arrow keys step from word to word
//   parent    the item above it, if any
//   about     what the inspector shows: {title, facts}

import { mirror } from "./editor.js";
import { inspect, summary } from "./inspector.js";
import { byId } from "./page.js";

const area = byId("sentences");
const itemsByElement = new WeakMap();
let pinned = null;

/** Makes the items of one layer reachable. The layer is one stop for Tab, and the arrow keys move within it. */
export function register(items) {
  const firstWord = items.find((item) => item.isWord) ?? items[0];
  for (const item of items) {
    item.layer = items;
    for (const part of elementsOf(item)) itemsByElement.set(part, item);
    item.node.classList.add("item");
    item.node.setAttribute("role", "button");
    item.node.setAttribute("aria-pressed", "false");
    // The name stays the visible text, which is what someone who gives spoken commands says.
    item.node.setAttribute("aria-description", summary(item.about));
    item.node.setAttribute("tabindex", item === firstWord ? 0 : -1);
  }
}

/** Pins an item, or with null, nothing. While one is pinned, the mouse lights no other. */
export function pin(item) {
  for (const [one, isPinned] of [[pinned, false], [item, true]]) {
    one?.node.setAttribute("aria-pressed", isPinned);
    one?.node.classList.toggle("selected", isPinned);
  }
  pinned = item;
  light(item);
  if (item) reveal(item);
}

const elementsOf = (item) => [item.node, ...(item.parts ?? [])];

function itemAt(target) {
  if (area.ariaBusy === "true") return null; // Its offsets are those of an earlier text.
  while (target && !itemsByElement.has(target)) target = target.parentElement;
  return target ? itemsByElement.get(target) : null;
}

function light(item) {
  for (const lit of area.querySelectorAll(".lit")) lit.classList.remove("lit");
  mirror(item?.from, item?.to);
  inspect(item, { isPinned: Boolean(pinned) });
  if (!item) return;
  for (const part of elementsOf(item)) part.classList.add("lit");
  for (const word of wordsUnder(item)) word.node.classList.add("lit");
}

function wordsUnder({ node, from, to }) {
  const items = [...node.closest(".sentence").querySelectorAll(".item")].map((one) => itemsByElement.get(one));
  return items.filter((item) => item.isWord && item.from < to && item.to > from);
}

/** Slides the other wide drawings of the sentence to the item's words. The page itself never moves. */
function reveal(item) {
  const done = new Set([null, item.node.closest(".frame")]);
  for (const { node } of wordsUnder(item)) {
    const frame = node.closest(".frame");
    if (done.has(frame)) continue;
    done.add(frame);
    const [box, view] = [node.getBoundingClientRect(), frame.getBoundingClientRect()];
    frame.scrollLeft += box.left + box.width / 2 - view.left - view.width / 2;
  }
}

function neighbour(item, key) {
  const row = item.layer.filter((other) => other.isWord === item.isWord);
  const children = item.layer.filter((other) => other.parent === item);
  return {
    ArrowLeft: row[row.indexOf(item) - 1] ?? item,
    ArrowRight: row[row.indexOf(item) + 1] ?? item,
    ArrowUp: item.parent ?? item,
    ArrowDown: children.sort((one, other) => one.from - other.from)[0] ?? item,
    Home: row[0],
    End: row.at(-1),
  }[key];
}

function toggle(item) {
  item?.node.focus({ preventScroll: true }); // After a click on a tag or an arc, the keys go on from its word.
  pin(item === pinned ? null : item);
}

area.addEventListener("pointerover", ({ target, pointerType }) => {
  if (!pinned && pointerType !== "touch") light(itemAt(target));
});
area.addEventListener("pointerleave", () => pinned || light(null));
area.addEventListener("click", ({ target }) => target.closest("button") || toggle(itemAt(target)));
area.addEventListener("focusin", ({ target }) => {
  const item = itemAt(target);
  if (!item) return;
  for (const other of item.layer) other.node.setAttribute("tabindex", other === item ? 0 : -1);
  if (target.matches(":focus-visible")) light(item);
});
area.addEventListener("focusout", () => light(pinned));
area.addEventListener("keydown", (event) => {
  const item = itemAt(event.target);
  if (!item || event.altKey || event.ctrlKey || event.metaKey) return;
  const next = neighbour(item, event.key);
  if (next) next.node.focus();
  else if (event.key === "Enter" || event.key === " ") toggle(item);
  else return;
  event.preventDefault();
});
document.addEventListener("keydown", ({ key }) => key === "Escape" && pin(null));
byId("unpin").onclick = () => {
  pinned.node.focus({ preventScroll: true });
  pin(null);
};
