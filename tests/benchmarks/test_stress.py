from dataclasses import replace

import pytest

import verlan
from benchmarks.stress import check

TEXT = "je vois le chat du voisin"


def cross(sentence):
    sentence.tree = replace(sentence.tree, brackets=(verlan.Bracket("A", 0, 3), verlan.Bracket("B", 2, 4)))


def shift(sentence):
    sentence.tokens[1].start += 1


def loop(sentence):
    sentence.ud_words[0].head = 1


def lose(sentence):
    sentence.normalized_tree = None


@pytest.mark.parametrize("damage", [cross, shift, loop, lose])
def test_the_stress_check_sees_each_kind_of_fault(fr, damage):
    document = fr(TEXT)
    check(document, TEXT, has_entities=False)
    damage(document.sentences[0])
    with pytest.raises(ValueError):
        check(document, TEXT, has_entities=False)
