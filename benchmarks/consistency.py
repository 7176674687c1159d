"""Checks of dependencies that need no gold: UD's validator, and agreement with the tags and the tree."""

import io
from collections import defaultdict
from collections.abc import Iterator, Sequence

from udtools import Validator

from verlan.document import Document, Sentence
from verlan.evaluate.scores import percent
from verlan.formats.conllu_writer import write_conllu
from verlan.tree import split_label
from verlan.ud.tables import word_table

CONTRADICTIONS = (
    "Verb by tag or UPOS, not both",
    "Noun phrases that are no subtree",
    "Subjects that are none",
)
_VERBAL = ("VERB", "AUX")
_SUBJECT_RELATIONS = ("nsubj", "csubj", "expl", "dislocated")
"""UD gives the last two to some subjects of a phrase treebank: an impersonal pronoun, or a doubled one."""


def failing_posts(documents: Sequence[Document], lang: str) -> dict[int, dict[str, int]]:
    """By the index of each post that the validator refuses: the tests that it fails, with their levels."""
    text = "".join(write_conllu(document, at) for at, document in enumerate(documents))
    state = Validator(lang=lang, level=5, output=None).validate_file_handle(io.StringIO(text))
    faults = defaultdict[int, dict[str, int]](dict)
    for incident in state.error_tracker:
        if incident.is_error():
            faults[int(incident.sentid.partition("-")[0])][incident.testid] = incident.level
    return dict(faults)


def contradictions(documents: Sequence[Document], lang: str) -> list[float]:
    """For each of `CONTRADICTIONS`, the percentage of such words or phrases in which two layers disagree."""
    sentences = [sentence for document in documents for sentence in document.sentences]
    outcomes = ([one for sentence in sentences for one in check(sentence, lang)] for check in _CHECKS)
    return [percent(sum(own), len(own)) for own in outcomes]


def _verbs(sentence: Sentence, lang: str) -> Iterator[bool]:
    for word in sentence.ud_words:
        whole = sentence.words[word.word]
        sides = word.upos in _VERBAL, word_table(lang).tag(whole.tag) in _VERBAL
        if any(sides) and word.text == whole.text:
            yield not all(sides)


def _noun_phrases(sentence: Sentence, lang: str) -> Iterator[bool]:
    for label, start, end in sentence.normalized_tree.brackets:
        if split_label(label)[0] == "NP" and end - start > 1:
            yield len(_outward_relations(sentence, start, end)) > 1


def _subjects(sentence: Sentence, lang: str) -> Iterator[bool]:
    tree = sentence.normalized_tree
    for label, start, end in [*tree.brackets, *((tag, at, at + 1) for at, tag in enumerate(tree.tags))]:
        category, functions = split_label(label)
        if category != "VN" and not word_table(lang).subjects.isdisjoint(functions.split("-")):
            yield not any(
                one.startswith(_SUBJECT_RELATIONS) for one in _outward_relations(sentence, start, end)
            )


def _outward_relations(sentence: Sentence, start: int, end: int) -> list[str]:
    """Those that lead out of some standard words. UD attaches marks and smileys by rules of its own."""
    words = sentence.ud_words
    return [
        word.deprel
        for word in words
        if start <= word.word < end
        and word.deprel not in ("punct", "discourse")
        and not (word.head and start <= words[word.head - 1].word < end)
    ]


_CHECKS = _verbs, _noun_phrases, _subjects
