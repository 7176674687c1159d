// The editor's keys. Each edit is done by the server; a command only gathers what it needs.

import * as api from "./api.js";
import { act } from "./keys.js";
import { bare, labelChoices } from "./labels.js";
import { palette } from "./palette.js";
import { go } from "./routes.js";
import * as select from "./selection.js";
import { zoomCommands } from "./trees.js";

export const LAYERS = ["Words", "Tree", "Functions"];

export function editorCommands(editor) {
  const { post } = editor;
  const edit = (action, more) => post.edit({ action, ...editor.selection, layer: editor.layer, ...more });
  const runs = () => select.runsOf(post.view, editor.selection);
  const typed = () => runs().flatMap((run) => run.tokens);
  const ask = (action, options) => {
    if (post.view.locked) throw new Error(post.view.locked);
    palette.open({ subject: typed().join(" "), accept: (text) => act(() => edit(action, { text })), ...options });
  };
  const askLabel = (action, title, kind) => {
    const accept = (text, choice) =>
      act(async () => {
        if (choice?.isNew) Object.assign(api.session, await api.post("/labels", { kind, name: text }));
        await edit(action, { text });
      });
    const { start, end, phrase } = editor.selection;
    const subject = post.view.words.slice(start, end).map((word) => word.text).join(" ");
    const { label } = phrase === null ? post.view.words[start] : post.view.phrases[phrase];
    const current = kind === "function" ? label.slice(bare(label).length + 1) : bare(label);
    ask(action, { title, subject, current, choices: (text) => labelChoices(kind, text), accept });
  };
  const relabel = () => (editor.selection.phrase === null ? askLabel("relabel", "Tag", "tag") : askLabel("relabel", "Label", "phrase"));
  const respell = () =>
    ask("respell", {
      title: "Standard form",
      value: runs().map((run) => run.norm).join(" "),
      hint: "It is cut into words as the treebank would. Write _ to keep words together, | to part them.",
    });
  const cut = () =>
    ask("cut_tokens", {
      title: "Cut into tokens",
      value: typed().map((token) => token.replace(/\s+/g, "_")).join(" "),
      caret: true,
      hint: "Add a space to split, take one out to join. _ is a space inside a token.",
    });
  const lemma = () => {
    const { start, end } = editor.selection;
    if (end - start > 1) throw new Error("Select one word to set its lemma.");
    const word = post.view.words[start];
    ask("lemma", { title: "Lemma", subject: word.text, value: word.lemma ?? "", hint: "Leave it empty for the lexicon's lemma." });
  };
  const toggleBreak = () => edit(post.view.sentences.some(({ start }) => start && start === editor.selection.start) ? "join_sentences" : "split_sentence");
  const validate = (all) => async () => {
    const { layer } = editor;
    if (!all && editor.hasMoreTrees) return editor.turn(1);
    if (post.view.locked) return post.next();
    await edit(all ? "finish" : "validate");
    if (all || layer === 3) await post.next();
    else editor.setLayer(layer + 1);
  };
  const inTree = () => editor.layer > 1;
  const [moving, words, tree, layers] = ["Moving", "Words, in any layer", "Tree and functions", "Layers"];
  return {
    left: { group: moving, keys: ["ArrowLeft"], label: "Previous word or phrase", repeats: true, run: () => editor.move(-1) },
    right: { group: moving, keys: ["ArrowRight"], label: "Next word or phrase", repeats: true, run: () => editor.move(1) },
    up: { group: moving, keys: ["ArrowUp"], label: "The phrase above", repeats: true, run: () => editor.climb(-1) },
    down: { group: moving, keys: ["ArrowDown"], label: "The first child", repeats: true, run: () => editor.climb(1) },
    extendLeft: { group: moving, keys: ["Shift+ArrowLeft"], label: "Extend to the left", repeats: true, run: () => editor.move(-1, true) },
    extendRight: { group: moving, keys: ["Shift+ArrowRight"], label: "Extend to the right", repeats: true, run: () => editor.move(1, true) },
    home: { group: moving, keys: ["Home"], label: "First word", repeats: true, run: () => editor.choose(select.wordAt(editor.sentence.start)) },
    end: { group: moving, keys: ["End"], label: "Last word", repeats: true, run: () => editor.choose(select.wordAt(editor.sentence.end - 1)) },
    before: { group: moving, keys: ["PageUp", ","], label: "Previous sentence", repeats: true, run: () => editor.turn(-1) },
    after: { group: moving, keys: ["PageDown", "."], label: "Next sentence", repeats: true, run: () => editor.turn(1) },

    ...zoomCommands(() => editor.draw(), inTree),
    exported: { group: "View", keys: ["w"], label: "As exported", about: "Show the tree that is exported, over the tokens as typed", run: () => editor.toggleExported() },

    respell: { group: words, keys: ["e"], label: "Spell", about: "Edit the standard form", run: respell },
    asTyped: { group: words, keys: ["o"], label: "As typed", about: "Back to the original spelling", run: () => edit("as_typed") },
    relabel: { group: words, keys: ["t"], label: "Relabel", about: "Set the tag, or a phrase's label", run: relabel },
    lemma: { group: words, keys: ["m"], label: "Lemma", about: "Edit the lemma", run: lemma },
    cut: { group: words, keys: ["s"], label: "Split", about: "Split tokens", run: cut },
    join: { group: words, keys: ["j"], label: "Join", about: "Join the selected tokens", run: () => edit("join_tokens") },
    toggleBreak: { group: words, keys: ["x"], label: "Sentence break", about: "Start a sentence here, or join it to the last", run: toggleBreak },

    add: { group: tree, keys: ["b"], label: "Bracket", about: "Put a new phrase over the selection", when: inTree, run: () => askLabel("add_phrase", "New phrase", "phrase") },
    remove: { group: tree, keys: ["d", "Delete", "Backspace"], label: "Delete", about: "Delete the phrase", when: inTree, run: () => edit("delete_phrase") },
    attachLeft: { group: tree, keys: ["h"], label: "Attach left", about: "Attach to the phrase on the left", when: inTree, run: () => edit("left") },
    raise: { group: tree, keys: ["k"], label: "Raise", about: "Attach one level higher", when: inTree, run: () => edit("up") },
    attachRight: { group: tree, keys: ["l"], label: "Attach right", about: "Attach to the phrase on the right", when: inTree, run: () => edit("right") },
    role: { group: tree, keys: ["f"], label: "Function", about: "Set the function", when: inTree, run: () => askLabel("function", "Function", "function") },
    pin: { group: tree, keys: ["v"], label: "Pin", about: "Pin the selection and all under it, or free it", run: () => edit("pin") },
    reparse: { group: tree, keys: ["r"], label: "Re-parse", about: "Re-parse under my corrections", run: () => edit("reparse") },

    ...Object.fromEntries(LAYERS.map((label, at) => [label, { group: layers, keys: [String(at + 1)], label, run: () => editor.setLayer(at + 1) }])),
    validate: { group: layers, keys: ["Enter"], label: "Next tree; after the last, validate the layer", validates: true, run: validate(false) },
    finish: { group: layers, keys: ["Shift+Enter"], label: "Validate every layer, and go on", validates: true, run: validate(true) },
    compare: { group: layers, keys: ["a"], label: "Adjudicate", about: "Compare the annotators' versions", when: () => post.view.can_adjudicate, run: () => go(`/adjudicate/${post.view.id}`) },
    ...post.commands,
  };
}
