// The mouse in the editor.

import { act } from "./keys.js";
import { explainOnHover } from "./labels.js";
import { mark, selectionOf } from "./trees.js";

export function pointerListeners(editor) {
  return { onpointerdown: (event) => press(editor, event), ondblclick: (event) => doubleClick(editor, event), onpointerover: explainOnHover };
}

/** Dragging over words selects them. Dragging onto a phrase attaches to it. */
function press(editor, event) {
  const pressed = selectionOf(editor.view, event.target);
  if (!pressed || event.button) return;
  const { start, end, phrase } = editor.selection;
  const held = phrase === null && pressed.phrase === null && start <= pressed.start && pressed.end <= end ? editor.selection : pressed;
  editor.pressing = true;
  editor.byPhrase = pressed.phrase !== null;
  editor.choose(pressed, event.shiftKey);
  let target = null;
  const drag = new AbortController();
  const over = ({ clientX, clientY }) => {
    const under = selectionOf(editor.view, document.elementFromPoint(clientX, clientY));
    target = under?.phrase === held.phrase ? null : (under?.phrase ?? null);
    if (target !== null) editor.choose(held);
    else if (under && pressed.phrase === null && !event.shiftKey && !editor.canvas.querySelector(".target")) {
      editor.anchor = pressed;
      editor.choose(under, true);
    }
    mark(editor.canvas, "target", (at) => at === target, () => false);
  };
  const release = ({ type }) => {
    drag.abort();
    editor.pressing = false;
    mark(editor.canvas, "target", () => false, () => false);
    if (target !== null && type === "pointerup") act(() => editor.post.edit({ action: "attach", ...held, parent: target }));
  };
  for (const [type, listener] of Object.entries({ pointermove: over, pointerup: release, pointercancel: release })) {
    window.addEventListener(type, listener, { signal: drag.signal });
  }
}

function doubleClick(editor, { target }) {
  if (!selectionOf(editor.view, target)) return;
  const { respell, lemma, role, relabel } = editor.commands;
  const onLabel = editor.layer === 3 ? role : relabel;
  act((target.closest(".leaf, .spelling") ? respell : target.closest(".lemma") ? lemma : onLabel).run);
}
