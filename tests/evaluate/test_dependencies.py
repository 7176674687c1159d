import io
import random

import pytest
from udtools import udeval

from verlan.evaluate.dependencies import score_dependencies
from verlan.formats.conllu import read_conllu
from verlan.formats.files import StartedFile

OFFICIAL = {
    "Sentences": "sentence_f1",
    "Tokens": "token_f1",
    "Words": "word_f1",
    "UFeats": "features",
    "AllTags": "all_tags",
    **{name: name.lower() for name in ("UPOS", "XPOS", "Lemmas", "UAS", "LAS", "CLAS", "MLAS", "BLEX")},
}


def pieces(chance, sequence, longest):
    while sequence:
        cut = chance.randint(1, longest)
        yield sequence[:cut]
        sequence = sequence[cut:]


def analysis(chance, text):
    """Random tokens, multiword tokens, sentences and trees over a text. Labels are few, so some agree."""
    lines = []
    for sentence in pieces(chance, list(pieces(chance, text, 2)), 5):
        tokens = [[token] if chance.random() < 0.7 else chance.choices("abAB", k=2) for token in sentence]
        number = 0
        for token, words in zip(sentence, tokens, strict=True):
            if len(words) > 1:
                lines.append(f"{number + 1}-{number + 2}\t{token}" + "\t_" * 8)
            for word in words:
                head = chance.randint(max(1, number - 1), number) if number else 0
                number += 1
                choices = "x x _ y", "X X Y", "x x y", "_ _ Case=Nom Typo=Yes Case=Nom|Typo=Yes"
                labels = "\t".join(chance.choice(one.split()) for one in choices)
                relation = chance.choice(["obl", "obl:arg", "det", "punct"]) if head else "root"
                lines.append(f"{number}\t{word}\t{labels}\t{head}\t{relation}\t_\t_")
        lines.append("")
    return "\n".join([*lines, ""])


def sentences(text):
    return list(read_conllu(StartedFile("test", text.split("\n"))))


@pytest.mark.parametrize("seed", range(10))
def test_every_count_is_that_of_the_official_script(seed):
    chance = random.Random(seed)
    text = "".join(chance.choices("ab", k=600))
    gold, found = analysis(chance, text), analysis(chance, text)
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(one), "test", {}) for one in (gold, found)))
    measures = score_dependencies([(sentences(gold), sentences(found))]).measures
    for name, own in OFFICIAL.items():
        wanted = official[name]
        assert measures[own] == (wanted.gold_total, wanted.system_total, wanted.correct), name


def test_characters_that_a_parser_drops_cost_only_their_own_word():
    rows = [
        "1\tgo\t_\t_\t_\t_\t0\troot\t_\t_",
        "2\t<b>\t_\t_\t_\t_\t1\tdep\t_\t_",
        "3\tin\t_\t_\t_\t_\t1\tobl\t_\t_",
    ]
    found = f"{rows[0]}\n2{rows[2][1:]}"
    scores = score_dependencies([(sentences("\n".join(rows)), sentences(found))] * 2)
    assert (scores.measures["las"], scores.different_text) == ((6, 4, 4), 2)
