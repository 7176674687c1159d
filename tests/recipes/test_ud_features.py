from recipes.ud_features import FeatureConventions
from verlan.engine import Analysis, Morphology, Request
from verlan.neural.heads import Example
from verlan.neural.heads.morphology import MorphologyHead


def example(*words):
    forms, upos, features = zip(*(word.split(" ") for word in words), strict=True)
    return Example(Request(forms), Analysis(morphology=Morphology(upos, features)))


FOLLOWED = example(
    "je PRON Number=Sing|Person=1", "vous PRON Person=2", "ce PRON Person=3", "chat NOUN Number=Sing"
)
SPOKEN = example(
    "tu PRON Case=Nom|Number=Sing|Person=2", "ce PRON Number=Sing|Person=3", "chat NOUN ", "euh INTJ "
)


def test_another_treebank_teaches_the_words_that_the_followed_one_lacks_in_its_conventions():
    (converted,) = FeatureConventions([FOLLOWED]).converted([SPOKEN])
    assert converted.gold.morphology.features == ["Number=Sing|Person=2", "Person=3", "?", ""]


def test_a_word_of_unknown_features_teaches_its_tag_alone():
    gold = example("chat NOUN ?").gold
    head = MorphologyHead().extended([gold], 1)
    assert list(head.classes.functions) == [""]
    assert head.numbers(gold, 1) == [(0, -1)]
