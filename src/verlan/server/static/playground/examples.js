const EXAMPLES = {
  fr: [
    "g pa envi de resté tt seul ce soir 😂",
    "slt tu vien a marseille demain ? jsp si jpeux venir avec toi :(",
    "jadore ce film mais la fin c nimporte quoi mdr",
  ],
  en: [
    "omg i dont kno why ppl r sooo mad about this 😂",
    "gonna b late 4 dinner, sry :( u can start without me",
    "cant wait 2 see u guys in london tmrw #weekend",
  ],
};

export const isExample = (text) => Object.values(EXAMPLES).flat().includes(text);

/** The examples in these languages, taken from each in turn, with the browser's language first. */
export function examplesIn(languages) {
  const isPreferred = (language) => navigator.language.startsWith(language);
  const lists = Object.keys(EXAMPLES)
    .filter((language) => languages.includes(language))
    .sort((one, other) => isPreferred(other) - isPreferred(one))
    .map((language) => EXAMPLES[language]);
  return lists[0]?.flatMap((_, index) => lists.map((list) => list[index])) ?? [];
}
