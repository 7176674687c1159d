// What the editor and the adjudication page share: a post's saving, its notes, and moving on to the next.

import * as api from "./api.js";
import { h, moment, tell } from "./dom.js";
import { act, commandButton } from "./keys.js";
import { palette } from "./palette.js";
import { openNext } from "./routes.js";

export class Post {
  /** `changed(before, edit)` is called whenever `view` has been replaced. */
  constructor(view, changed) {
    this.view = view;
    this.changed = changed;
    this.path = `/posts/${view.id}`;
    const group = "The post";
    this.commands = {
      undo: { group, keys: ["u", "Ctrl+z"], label: "Undo", run: () => this.edit({ action: "undo" }) },
      redo: { group, keys: ["U", "Ctrl+y", "Ctrl+Shift+z"], label: "Redo", run: () => this.edit({ action: "redo" }) },
      comment: { group, keys: ["c"], label: "Comment", run: () => this.askComment() },
      flag: { group, keys: ["!"], label: "Flag", about: "Flag: set the post aside", run: () => this.note("flag", { flagged: !this.view.flagged }) },
      next: { group, keys: ["n"], label: "Next", about: "Next post; finish or flag this one first", run: () => this.next() },
    };
  }

  show(view, edit = {}) {
    const before = this.view;
    this.view = view;
    this.changed(before, edit);
  }

  async edit(edit) {
    try {
      this.show(await api.post(`${this.path}/edits`, { ...edit, revision: this.view.revision }), edit);
      tell(this.view.notice);
    } catch (error) {
      if (error.status === 409 || error.status === 403) this.show(await api.get(this.path));
      if (error.status === 409) error.message += " This is the post as it is now.";
      throw error;
    }
  }

  async note(kind, body) {
    this.show({ ...this.view, ...(await api.post(`${this.path}/${kind}`, body)) });
  }

  askComment() {
    const accept = (text) => text && act(() => this.note("comments", { text }));
    palette.open({ title: "Comment", subject: `on post ${this.view.id}`, accept });
  }

  async next() {
    const { id, sides, validated } = this.view;
    await openNext(sides.length > 1);
    if (validated < 3 && location.hash.endsWith(`/${id}`)) tell("Finish this post, or flag it with ! to set it aside.");
  }

  title() {
    const { id, subcorpus, confidence, flagged, adjudicated, validated } = this.view;
    return [
      h("h1", null, `Post ${id}`),
      h("span.badge", null, subcorpus),
      confidence !== null && h("span.badge", { title: "The model's confidence in the pre-annotation" }, `${Math.round(100 * confidence)}% sure`),
      adjudicated && validated < 3 && h("span.badge.warn", null, "adjudicating"),
      validated === 3 && h("span.badge.good", null, adjudicated ? "final" : "finished"),
      flagged && h("span.badge.bad", null, "flagged"),
    ];
  }

  buttons() {
    const { undo, redo, comment, flag, next } = this.commands;
    const { locked, can_undo, can_redo, flagged } = this.view;
    return [
      commandButton(undo, ".quiet", { disabled: Boolean(locked) || !can_undo }),
      commandButton(redo, ".quiet", { disabled: Boolean(locked) || !can_redo }),
      commandButton(comment, ".quiet"),
      commandButton({ ...flag, label: flagged ? "Unflag" : "Flag" }, ".quiet"),
      commandButton(next, ".quiet"),
    ];
  }

  notes() {
    const { comments, history } = this.view;
    const line = (entry) => h("li", null, h("span.post", null, entry.text ?? entry.action), h("span.muted", null, `${entry.author}, ${moment(entry.time)}`));
    const list = (id, title, entries, none) =>
      h("section.card", { id }, h("h3", null, title), entries.length ? h("ul.log", null, entries.map(line)) : h("p.muted", null, none));
    return [list("history", "History", history, "Each edit is saved as you make it."), list("comments", "Comments", comments, "None yet.")];
  }
}
