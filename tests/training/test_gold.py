"""From files of any layer to the examples that the neural engine learns from."""

import pytest

import verlan
from verlan.errors import InputError
from verlan.training.gold import gold_examples, held_out, read_gold
from verlan.training.spelling import spelling_examples

CONLLU = """\
1 Zoé _ PROPN _ _ 2 nsubj _ _
2 parle _ VERB _ Person=3|Typo=Yes 0 root _ _
3-4 du _ _ _ _ _ _ _ _
3 de _ ADP _ _ 5 case _ _
4 le _ DET _ _ 5 det _ _
5 chat _ NOUN _ _ 2 obl:arg _ _
6 parce _ SCONJ _ _ 9 mark _ _
7 qu' _ SCONJ _ _ 6 fixed _ SpaceAfter=No
8 il _ PRON _ _ 9 nsubj _ _
9 dort _ VERB _ _ 2 advcl _ _
""".replace(" ", "\t")
IOB = "Zoé\tB-PER\nparle\tO\ndu\tO\nchat\tO\nparce\tO\nqu'\tO\nil\tO\ndort\tO\n\n"
IOB += "@lou\tB-PER\nà\tO\nNew\tB-LOC\nYork\tI-LOC\n"


@pytest.fixture
def examples(fr, tmp_path):
    (tmp_path / "a.conllu").write_text(CONLLU, "utf-8")
    (tmp_path / "b.iob2").write_text(IOB, "utf-8")
    (tmp_path / "c.mrg").write_text("(SENT (VN (CLS il) (V pleut)))")
    return gold_examples(read_gold([tmp_path]), fr)


def test_a_word_that_is_several_in_ud_takes_the_labels_of_the_one_that_heads_the_others(examples):
    request, gold, _ = examples[1]
    assert request.words == ["Zoé", "parle", "du", "chat", "parce qu'", "il", "dort"]
    assert gold.dependencies.heads == [2, 0, 4, 2, 7, 7, 2]
    assert gold.dependencies.relations == ["nsubj", "root", "case", "obl:arg", "mark", "nsubj", "advcl"]
    assert (gold.morphology.upos[2], gold.morphology.features[1]) == ("ADP", "Person=3")


def test_an_example_has_the_layers_that_any_file_gives_its_sentence_and_no_other(examples):
    layers = [
        [name for name in ("tree", "dependencies", "entities") if getattr(one.gold, name)] for one in examples
    ]
    assert layers == [["tree"], ["dependencies", "entities"], ["entities"]]


def test_a_mention_is_no_entity(examples):
    assert examples[2].gold.entities == [("LOC", 2, 4)]


def test_spelling_examples_hold_what_the_normaliser_left_wrong(fr):
    (example,) = spelling_examples(
        [("le chat voit bcp de souris", "les chats voient beaucoup de souris")], fr
    )
    assert [one[:2] for one in example.gold.corrections] == [(0, ">s"), (1, ">s"), (2, "t>ent")]


def test_spelling_examples_undo_a_wrong_change_and_may_split_a_word():
    reader = verlan.load("fr", engine="grammar", keep=["ta", "dis"])
    (example,) = spelling_examples([("jsuis sûr qu'il ta dis", "jsuis sûr qu'il t'a dit")], reader)
    assert [one[:2] for one in example.gold.corrections] == [(0, "<"), (1, "<"), (5, "a>'a"), (6, "s>t")]


def test_a_file_with_nothing_to_learn_from_is_named(tmp_path):
    (tmp_path / "empty.conllu").write_text("# text = rien\n")
    with pytest.raises(InputError, match=r"empty\.conllu"):
        read_gold([tmp_path / "empty.conllu"])


@pytest.mark.parametrize(("count", "expected"), [(99, 0), (100, 10), (10_000, 300)])
def test_a_tenth_is_held_out_when_that_tells_something(count, expected):
    taught, scored = held_out(range(count))
    assert (len(scored), sorted(taught + scored)) == (expected, list(range(count)))
