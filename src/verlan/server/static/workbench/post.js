// What the editor and the adjudication page share: a post's saving, its discussion, and moving on to the next.

import * as api from "./api.js";
import { button, h, moment, tell } from "./dom.js";
import { act, commandButton } from "./keys.js";
import { palette } from "./palette.js";
import { go, openNeighbour, openNext } from "./routes.js";

export class Post {
  /** `changed(before, edit)` is called whenever `view` has been replaced. */
  constructor(view, changed) {
    this.view = view;
    this.changed = changed;
    this.path = `/posts/${view.id}`;
    this.unsent = api.unsentComment(view.id);
    // The page may have been closed after the server had the comment, and before it said so.
    if (view.comments.some(({ author, text }) => author === api.session.name && text === this.unsent.read().trim())) this.unsent.write("");
    /** Whether this person came to work on the post. Only then does Next give them more work. */
    this.working = view.validated < 3 && !view.locked && (view.taken || view.adjudicated);
    this.adjudicating = this.working && view.adjudicated;
    const group = "The post";
    this.commands = {
      undo: { group, keys: ["u", "Ctrl+z"], label: "Undo", repeats: true, run: () => this.edit({ action: "undo" }) },
      redo: { group, keys: ["U", "Ctrl+y", "Ctrl+Shift+z"], label: "Redo", repeats: true, run: () => this.edit({ action: "redo" }) },
      comment: { group, keys: ["c"], label: "Comment", about: "Comment, or answer", run: () => this.askComment() },
      flag: { group, keys: ["!"], label: "Flag", about: "Flag: set the post aside, and ask an adjudicator", run: () => this.send("flag", { flagged: !this.view.flagged }) },
      release: { group, keys: ["g"], label: "Give back", about: "Put the post back in the queue", when: () => this.view.holders.length > 0, run: () => this.askRelease() },
      next: { group, keys: ["n"], label: "Next", about: "Next post to work on, or next in the list that you came from", run: () => this.next() },
    };
  }

  show(view, edit = {}) {
    const before = this.view;
    this.view = view;
    this.changed(before, edit);
  }

  async edit(edit) {
    const { revision, validated, adjudicated } = this.view;
    try {
      this.show(await api.post(`${this.path}/edits`, { ...edit, revision, request: api.requestName() }), edit);
      this.working ||= validated < 3 && !adjudicated;
      tell(this.view.notice);
    } catch (error) {
      if (error.status === 409 || error.status === 403) this.show(await api.get(this.path));
      if (error.status === 409) error.message += " This is the post as it is now.";
      throw error;
    }
  }

  async send(kind, body) {
    this.show(await api.post(`${this.path}/${kind}`, body));
  }

  askComment() {
    const { id, reading } = this.view;
    const save = async (text) => {
      const view = await api.post(`${this.path}/comments`, { text, request: api.requestName() });
      this.unsent.write("");
      this.show(view);
      tell(reading ? `${reading} will see your answer on this post.` : "Your comment is saved.", "good");
    };
    const [title, subject] = reading ? ["Answer", `to ${reading}`] : ["Comment", `on post ${id}`];
    palette.open({ title, subject, value: this.unsent.read(), caret: true, changed: this.unsent.write, accept: (text) => text && act(() => save(text)) });
  }

  askRelease() {
    const release = async (name) => {
      await this.send("release", { name });
      if (name === api.session.name) await go("/queue");
      tell(`Post ${this.view.id} is back in the queue.`, "good");
    };
    const choices = () => this.view.holders.map((value) => ({ value, label: value === api.session.name ? "Give back mine" : `Take it back from ${value}` }));
    const hint = "Whoever takes the post next starts from the pre-annotation.";
    palette.open({ title: "Give back", subject: `post ${this.view.id}`, hint, choices, accept: (name) => act(() => release(name)) });
  }

  async next() {
    const { id, validated, locked } = this.view;
    if (!this.working || (locked && validated < 3)) return openNeighbour(id);
    await openNext(this.adjudicating);
    if (validated < 3 && location.hash.endsWith(`/${id}`)) tell("Finish this post, flag it with ! to set it aside, or give it back with g.");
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

  /** Why the post cannot be changed, the last word of its conversation, and the questions that wait to be read. */
  notices() {
    const { locked, comments, askers, reading, cost_of_reading } = this.view;
    const said = comments.findLast(({ author, recipient }) => (reading ? [author, recipient].includes(reading) : recipient === api.session.name));
    const read = async (name) => {
      await this.send("reading", { name });
      this.working = false;
    };
    const offer = (name) => button(".quiet", { onclick: () => act(() => read(name)) }, `Read ${name}'s question`);
    const last = said && h("span.said", null, h("b", null, `${said.author}: `), said.text);
    return [
      (locked || last) && h("p.notice", null, locked, " ", last),
      askers.length > 0 && h("p.notice", null, askers.map(offer), " ", cost_of_reading),
    ];
  }

  buttons() {
    const { undo, redo, comment, flag, release, next } = this.commands;
    const { locked, can_undo, can_redo, flagged, reading } = this.view;
    return [
      commandButton(undo, ".quiet", { disabled: Boolean(locked) || !can_undo }),
      commandButton(redo, ".quiet", { disabled: Boolean(locked) || !can_redo }),
      commandButton({ ...comment, label: this.unsent.read() ? "Unsent comment" : reading ? "Answer" : "Comment" }, ".quiet"),
      commandButton({ ...flag, label: flagged ? "Unflag" : "Flag" }, ".quiet"),
      release.when() && commandButton(release, ".quiet"),
      commandButton(next, ".quiet"),
    ];
  }

  notes() {
    const { comments, history, askers } = this.view;
    const by = ({ author, recipient, time }) => `${author}${recipient ? ` to ${recipient}` : ""}, ${moment(time)}`;
    const line = (entry) => h("li", null, h("span.post", null, entry.text ?? entry.action), h("span.muted", null, by(entry)));
    const list = (id, title, entries, none) =>
      h("section.card", { id }, h("h2", null, title), entries.length ? h("ul.log", { tabindex: 0 }, entries.map(line)) : h("p.muted", null, none));
    const unread = askers.length ? "Others' comments stay hidden until you read their question." : "None yet.";
    return [list("history", "History", history, "Each edit is saved as you make it."), list("comments", "Comments", comments, unread)];
  }
}
