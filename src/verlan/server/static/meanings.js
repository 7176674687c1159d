// Explains labels, from the glossaries that verlan.languages.meanings gives.

/**
 * The parts of a label, each as {label, meaning, example}. A part that the glossaries lack is left out.
 * `kind` is tags, phrases, functions, upos, relations or entities. A tag may join several (CS+CLS), and a tag
 * or phrase may be followed by functions (PP-LOC-PRD).
 */
export function explain(meanings, kind, label) {
  const glossary = meanings[kind] ?? {};
  if (Object.hasOwn(glossary, label)) {
    const [meaning, example] = glossary[label];
    return [{ label, meaning, example }];
  }
  if (kind === "relations") return label.includes(":") ? explain(meanings, kind, label.split(":")[0]) : [];
  const joined = label.split("+");
  if (joined.length > 1) {
    // P+D is one tag, so the longest known beginning is taken first.
    let length = joined.length - 1;
    while (length > 1 && !Object.hasOwn(glossary, joined.slice(0, length).join("+"))) length--;
    const halves = [joined.slice(0, length), joined.slice(length)];
    return halves.flatMap((half) => explain(meanings, kind, half.join("+")));
  }
  const [, category, functions] = label.match(/^(-[A-Z]+-|[^-]+)-(.+)$/) ?? [];
  return category ? [...explain(meanings, kind, category), ...explain(meanings, "functions", functions)] : [];
}

/** The same on one line: "noun phrase · subject". */
export function describe(meanings, kind, label) {
  return explain(meanings, kind, label)
    .map((part) => part.meaning)
    .join(" · ");
}
