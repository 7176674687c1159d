import numpy as np
import pytest

from verlan.clusters import Clusters
from verlan.languages.lexicon import Entry, Lexicon
from verlan.tagger.features import BARE, CLUSTER, FORM, LOWER, SHAPE, TAGS, FeatureIndex, describe_words

LEXICON = Lexicon.build(
    Entry(word, tag, word)
    for word, tags in {"porte": "NC V", "marche": "V NC", "été": "NC", "chat": "NC", "Lyon": "NPP"}.items()
    for tag in tags.split()
)
CLUSTERS = Clusters({"chat": "000011", "chien": "000010", "porte": "1"})


@pytest.mark.parametrize(
    ("column", "word", "same", "different"),
    [
        (FORM, "l'", "l’", "L'"),
        (FORM, "14h30", "09h15", "9h15"),
        (LOWER, "Été", "été", "ete"),
        (BARE, "Été", "ete", "etes"),
        (SHAPE, "@marie", "@léo", "#marie"),
        (SHAPE, "😀", "♥🦊", ":)"),
        (SHAPE, "Émile", "Paul", "PAUL"),
        (TAGS, "porte", "marche", "chat"),
        (TAGS, "chat", "ete", "inconnu"),
        (TAGS, "Lyon", "lyon", "chat"),
        (TAGS, "chat", "mini-chat", "minichat"),
        (CLUSTER, "chat", "Chat", "chien"),
        (CLUSTER + 1, "chat", "chien", "porte"),
    ],
)
def test_which_words_share_a_feature(column, word, same, different):
    keys = describe_words([word, same, different], LEXICON, CLUSTERS)[:, column]
    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize("size", [0, 1, 1000])
def test_the_index_finds_its_keys_and_no_others(size):
    keys = np.unique(np.random.default_rng(0).integers(1, 2**31, size, np.uint32) * np.uint32(2))
    index = FeatureIndex(keys)
    assert index(keys[None]).tolist() == [list(range(size))]
    assert (index(np.array([[0, 2**32 - 1, *(keys + 1)]], np.uint32)) == -1).all()
