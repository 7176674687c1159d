import random
from pathlib import Path

import pytest

import verlan
from verlan.formats.brackets import parse_tree


@pytest.fixture(scope="session")
def fr():
    return verlan.load("fr")


@pytest.fixture(scope="session")
def en():
    return verlan.load("en")


@pytest.fixture(scope="session")
def informal():
    """The files of the repository's own treebank."""
    return sorted((Path(__file__).parent.parent / "treebanks" / "fr-informal").glob("*.posts"))


@pytest.fixture(scope="session")
def toy_trees():
    """Trees of a tiny language in which a phrase in `with` modifies the verb, and one in `of` the noun."""
    chance = random.Random(0)

    def noun(label="NP", modifier=""):
        adjective = "(A big) " * (chance.random() < 0.2)
        phrase = f"(D the) {adjective}(N {chance.choice(['cat', 'dog', 'bird', 'fish'])})"
        return f"({label} (NP {phrase}) {modifier})" if modifier else f"({label} {phrase})"

    def sentence():
        thing = chance.choice(["lens", "hat", None, None])
        preposition = "with" if thing == "lens" else "of"
        modifier = f"(PP (P {preposition}) (NP (D a) (N {thing})))" if thing else ""
        if chance.random() < 0.15:
            return f"(S (VP (V {chance.choice(['run', 'fish'])})))"
        verb = chance.choice(["sees", "likes"])
        complement = noun("NP-OBJ", modifier if thing == "hat" else "")
        return f"(S {noun('NP-SBJ')} (VP (V {verb}) {complement} {modifier if thing == 'lens' else ''}))"

    return [parse_tree(f"(ROOT {sentence()})") for _ in range(300)]


@pytest.fixture(scope="session")
def toy_language(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy-language")
    (folder / "language.toml").write_text('code = "toy"\n')
    return folder


@pytest.fixture(scope="session")
def assert_rate():
    """Checks that enough pairs of what was found and what was wanted agree.

    Retraining moves single outputs, so this is how to test what a shipped model decides.
    """

    def check(results, least):
        results = list(results)
        wrong = [(found, wanted) for found, wanted in results if found != wanted]
        assert len(results) - len(wrong) >= least * len(results) > 0, wrong

    return check


@pytest.fixture
def dictate(monkeypatch):
    """Makes the neural engine give these trees for their words, in a test of what is done with a tree."""
    from verlan.neural.engine import NeuralEngine

    def dictate(*brackets):
        trees, analyse = {tree.leaves: tree for tree in map(parse_tree, brackets)}, NeuralEngine.analyse

        def dictated(engine, requests, layers):
            pairs = zip(requests, analyse(engine, requests, layers), strict=True)
            return [one._replace(tree=trees.get(tuple(request.words), one.tree)) for request, one in pairs]

        monkeypatch.setattr(NeuralEngine, "analyse", dictated)

    return dictate


@pytest.fixture
def find_names(monkeypatch):
    """Makes pipelines that are loaded from now on find these names and no other: ``Paris="LOC"``."""
    from verlan.neural.engine import NeuralEngine
    from verlan.pipeline.layers import offered_layers

    def find_names(**labels):
        names = {tuple(name.lower().split("_")): label for name, label in labels.items()}
        analyse = NeuralEngine.analyse

        def brackets(words):
            return [
                verlan.Bracket(label, start, start + len(name))
                for start in range(len(words))
                for name, label in names.items()
                if tuple(word.lower() for word in words[start : start + len(name)]) == name
            ]

        def found(engine, requests, layers):
            pairs = zip(requests, analyse(engine, requests, frozenset(layers) - {"entities"}), strict=True)
            return [one._replace(entities=brackets(request.words)) for request, one in pairs]

        monkeypatch.setattr(NeuralEngine, "analyse", found)
        for module in ("pipeline.pipeline", "corpus.analyser"):
            monkeypatch.setattr(
                f"verlan.{module}.offered_layers", lambda own: offered_layers(own) | {"entities"}
            )

    return find_names
