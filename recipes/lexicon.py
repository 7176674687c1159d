"""Build the lexicon of the shipped models: Lefff for French, AGID and Moby for English."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from recipes.arguments import parser_for
from recipes.sources import credit
from recipes.ud_tags import word_tag
from verlan.formats.conllu import read_conllu
from verlan.formats.files import read_lines
from verlan.languages.lexicon import PART, Entry, Lexicon
from verlan.store import Model

_LEFFF_TAGS = {
    "nc": "NC",
    "np": "NPP",
    "adj": "ADJ",
    "prep": "P",
    "det": "DET",
    "coo": "CC",
    "pres": "I",
    "etr": "ET",
    "pro": "PRO",
    "ce": "PRO",
    "caimp": "PRO",
    "prel": "PROREL",
    "pri": "PROWH",
    "csu": "CS",
    "que": "CS",
    **dict.fromkeys(("adv", "advneg", "clneg", "que_restr"), "ADV"),
    **dict.fromkeys(("cln", "ilimp"), "CLS"),
    **dict.fromkeys(("cla", "cld", "cll", "clg"), "CLO"),
    **dict.fromkeys(("clr", "clar", "cldr"), "CLR"),
    **dict.fromkeys(("adjPref", "advPref"), "PREF"),
    **dict.fromkeys(("poncts", "ponctw", "parento", "parentf"), "PONCT"),
}
_LEFFF_MOODS = dict.fromkeys("PIJFC", "V") | {
    "S": "VS",
    "T": "VS",
    "Y": "VIMP",
    "W": "VINF",
    "G": "VPR",
    "K": "VPP",
}
_ONLY_IN_LEFFF_2010 = ("P+D", "P+PRO", "ADVWH", "DETWH", "ADJWH")
_LEXIQUE_TAGS = {"NOM": "NC", "ADJ": "ADJ", "ADV": "ADV", "VER": "V", "AUX": "V", "ONO": "I", "PRE": "P"}
_MOBY_TAGS = {"N": "NN", "h": "NN", "p": "NNS", "A": "JJ", "v": "RB", "C": "CC", "P": "IN", "!": "UH"}
_MOBY_TAGS |= {"r": "PRP", "D": "DT", "I": "DT", "V": "VB", "t": "VB", "i": "VB"}
# The tags of AGID's columns, by part of speech and number of columns. Only "be" has eight.
_AGID_COLUMNS = {
    ("N", 1): ["NNS"],
    ("A", 2): ["JJR", "JJS"],
    ("V", 3): ["VBD VBN", "VBG", "VBZ"],
    ("V", 4): ["VBD", "VBN", "VBG", "VBZ"],
    ("V", 8): ["VBD", "VBD", "VBN", "VBG", "VBP", "VBP", "VBZ", "VBP"],
}
# A form that was attested (no "?") and is not doubtful ("!", "~") nor archaic (level 2).
_AGID_FORM = re.compile(r"([\w']+)<?(?: [01](?:\.\d)?)?(?: \{.*\})?")


def french_entries(folder: Path) -> list[Entry]:
    """Lefff and the words that only Lexique has, each word's commonest tag first by Lexique's counts."""
    lemmas: Counter[str] = Counter()
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    entries = list(_lefff_entries(folder))
    listed = {entry.word for entry in entries}
    for line in islice(read_lines(folder / "Lexique383.txt.gz", encoding="latin-1"), 1, None):
        word, _, lemma, category, gender, number, _, _, films, books = line.split("\t")[:10]
        frequency = 1 + round(100 * (float(films.replace(",", ".")) + float(books.replace(",", "."))))
        lemmas[lemma] += frequency
        if tag := _LEXIQUE_TAGS.get(category):
            uses[word][tag] += frequency
            if word not in listed and tag != "V" and word.isalpha():
                entries.append(Entry(word, tag, lemma, gender + number))

    def share(entry: Entry) -> float:
        counts = uses.get(entry.word)
        return counts["V" if entry.tag.startswith("V") else entry.tag] / counts.total() if counts else 0

    # The commoner lemma comes first too: "suis" is "être" before it is "suivre".
    return sorted(entries, key=lambda entry: (-share(entry), -lemmas[entry.lemma]))


def _lefff_entries(folder: Path) -> Iterator[Entry]:
    """Lefff 3.4 with FTB-UC tags, then what only Lefff 2010 has: contractions and question words."""
    listed = set()
    for line in read_lines(folder / "lefff-3.4.mlex.gz"):
        word, category, lemma, code = line.split("\t")
        word, inflection = word.replace("-_", "-"), code.partition("_")[0].lstrip("PIJFCSTYWGKe")
        if category in ("v", "auxAvoir", "auxEtre"):
            tags = [_LEFFF_MOODS[mood] for mood in code if mood in _LEFFF_MOODS]
            inflection = inflection if category == "v" else category
        else:
            tags = [_LEFFF_TAGS[category]] if category in _LEFFF_TAGS else []
        if category == "adj" and code.startswith(("K", "G")):  # Lefff files participles under their verb.
            lemma, inflection = word if code == "Km" else re.sub(r"(?<=[éiutsn])e?s?$", "", word), code
        if "_" not in word:
            listed.add(word)
            yield from (Entry(word, tag, _lefff_lemma(word, lemma), inflection) for tag in tags)
    for line in read_lines(folder / "lefff-2010-ftb-tags.tsv.gz"):
        word, *cells = line.rstrip("\t").split("\t")
        for lemma, tag in zip(cells[::2], cells[1::2], strict=False):
            if (word not in listed or tag in _ONLY_IN_LEFFF_2010) and "_" not in word:
                yield Entry(word, tag, _lefff_lemma(word, lemma))


def _lefff_lemma(word: str, lemma: str) -> str:
    """Lefff gives clitics their category as a lemma, and marks question words with "?"."""
    is_code = "_" in lemma or _LEFFF_TAGS.get(lemma, "").startswith("CL")
    return word.removeprefix("-t-").lstrip("-") if is_code else lemma.rstrip("?") or word


def english_entries(folder: Path) -> Iterator[Entry]:
    """Moby's words with Penn tags, main use first, and AGID's inflections."""
    lines = (line.split("\t") for line in read_lines(folder / "moby-pos.txt.gz"))
    moby = {word: codes for word, codes in lines if " " not in word}
    inflected = list(_agid_entries(folder / "agid-infl.txt.gz"))
    verb_forms = {entry.word for entry in inflected if entry.tag.startswith("VB")}
    plurals = {entry.word for entry in inflected if entry.tag == "NNS"}
    for word, codes in moby.items():
        for code in codes:
            tag = _MOBY_TAGS.get(code)
            if tag == "NN" and not word.islower():
                tag = "NNP"
            if tag and not (code == "V" and word in verb_forms) and not (tag == "NNS" and word in plurals):
                yield Entry(word, tag, word)
    # Of two lemmas, the one that Moby knows more uses of is the commoner: "leaves" is "leaf" or "leave".
    for entry in sorted(inflected, key=lambda entry: -len(moby.get(entry.lemma, ""))):
        if entry.tag.startswith("NN") and not entry.word.islower():
            entry = entry._replace(tag=entry.tag.replace("NN", "NNP"))
        yield entry
        if entry.tag in ("JJR", "JJS") and "v" in moby.get(entry.lemma, ""):
            yield entry._replace(tag=entry.tag.replace("JJ", "RB"))


def _agid_entries(path: Path) -> Iterator[Entry]:
    for line in read_lines(path):
        head, _, forms = line.partition(": ")
        lemma, category = head.split(" ")
        columns = forms.split(" | ")
        if category in ("N", "N?", "V"):
            yield Entry(lemma, "VB" if category == "V" else "NN", lemma)
        for tags, column in zip(_AGID_COLUMNS.get((category[0], len(columns)), ()), columns, strict=False):
            for form in filter(None, map(_AGID_FORM.fullmatch, column.split(", "))):
                yield from (Entry(form[1], tag, lemma) for tag in tags.split())


def french(data_dir: Path) -> Lexicon:
    """Lefff, with the lemmas of UD Sequoia's training set where they differ."""
    examples = [
        Entry(row.form, word_tag(row, sentence.rows), row.lemma)
        for sentence in read_conllu(data_dir / "fr/ud/fr_sequoia-ud-train.conllu.gz")
        for row in sentence.rows
    ]
    # What Sequoia says of "elle" holds for "-elle" and "-t-elle", which it seldom has.
    clitics = [entry for entry in examples if entry.tag == "CLS" and entry.word.isalpha()]
    examples += [entry._replace(word=joint + entry.word) for entry in clitics for joint in ("-", "-t-")]
    return Lexicon.build(french_entries(data_dir / "fr/lexicons"), examples=examples, name_tags=["NPP", "ET"])


def english(data_dir: Path) -> Lexicon:
    """AGID and Moby, with the lemmas of EWT's training set where they differ."""
    examples = [
        Entry(row.form, row.xpos, row.lemma)
        for sentence in read_conllu(data_dir / "en/ewt/en_ewt-ud-train.conllu.gz")
        for row in sentence.rows
        if row.lemma != "_" and row.xpos not in ("GW", "ADD")
    ]
    names = ["NNP", "NNPS", "ADD", "NFP", "SYM"]
    return Lexicon.build(english_entries(data_dir / "en/lexicons"), examples=examples, name_tags=names)


RECIPES = {"fr": (french, ("lefff", "lexique", "ud-sequoia")), "en": (english, ("agid", "moby", "ewt"))}


def main() -> None:
    options = parser_for(__doc__, RECIPES).parse_args()
    for language in options.languages:
        build, sources = RECIPES[language]
        lexicon = build(options.data_dir)
        Model.open(language).write(PART, lexicon.to_arrays(), data=credit(*sources))
        print(f"{language}: {sum(1 for _ in lexicon):,} words")


if __name__ == "__main__":
    main()
