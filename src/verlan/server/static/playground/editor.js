// The text area. A mirror of its text lies under it, which gives it its height and shows the lit characters.

import { byId, element } from "./page.js";

export const post = byId("post");

/** Brings the mirror up to date, with the characters from `from` to `to` lit and scrolled into view. */
export function mirror(from = 0, to = 0) {
  const characters = Array.from(post.value); // Offsets count code points.
  const slice = (start, end) => characters.slice(start, end).join("");
  const lit = from < to ? element("mark", {}, slice(from, to)) : "";
  byId("mirror").replaceChildren(slice(0, from), lit, `${slice(to)} `);
  if (!lit) return;
  const editor = byId("editor");
  const [box, frame] = [lit.getBoundingClientRect(), editor.getBoundingClientRect()];
  if (box.top < frame.top || box.bottom > frame.bottom) {
    editor.scrollTop += box.top - frame.top - Math.max(0, frame.height - box.height) / 2;
  }
}
