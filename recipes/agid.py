"""AGID and the Moby part-of-speech list, as the entries of a lexicon with Penn tags."""

import re
from collections.abc import Iterator
from pathlib import Path

from verlan.formats.files import read_lines
from verlan.languages.lexicon import Entry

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


def entries(agid: Path, moby_list: Path) -> Iterator[Entry]:
    """Moby's words with Penn tags, main use first, and AGID's inflections."""
    lines = (line.split("\t") for line in read_lines(moby_list))
    moby = {word: codes for word, codes in lines if " " not in word}
    inflected = list(_agid_entries(agid))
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
