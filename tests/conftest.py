import random
from pathlib import Path

import pytest

import verlan
from verlan.document import Document, Entity, Sentence, Token, UdWord, Word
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


# A line for each UD word: what was typed (" for the same token again), standard form, lemma, tag, UPOS,
# features, head and relation. A token that ends in ~ touches the next one.
_ANALYSED = [
    (
        """jsuis je moi CLS PRON Number=Sing 4 nsubj
        " suis être V AUX Mood=Ind|Number=Sing 4 cop
        pa pas pas ADV ADV _ 4 advmod
        là là là ADV ADV _ 0 root
        :) :) :) I SYM _ 4 discourse""",
        "(SENT (VN-SUJ (CLS+V jsuis)) (ADV pa) (ADV là) (I :-RRB-))",
        "(SENT (VN (CLS-SUJ je) (V suis)) (ADV pas) (ADV là) (I :-RRB-))",
    ),
    (
        """@zoe @zoe @zoe NPP PROPN _ 3 nsubj
        n'~ n' ne ADV ADV _ 3 advmod
        aime aime aimer V VERB Mood=Ind|Number=Sing 0 root
        pas pas pas ADV ADV _ 3 advmod
        les les le DET DET Number=Plur 6 det
        chats~ chats chat NC NOUN Number=Plur 3 obj
        . . . PONCT PUNCT _ 3 punct""",
        "(SENT (NP-SUJ (NPP @zoe)) (VN (ADV n') (V aime)) (ADV pas) (NP-OBJ (DET les) (NC chats)) (PONCT .))",
        None,
    ),
    (
        """anne Anne Anne NPP PROPN _ 3 nsubj:pass
        roy Roy Roy NPP PROPN _ 1 flat:name
        aime aime aimer V VERB Mood=Ind|Number=Sing 0 root
        pa pas pas ADV ADV _ 3 advmod
        le le le DET DET Number=Sing 6 det
        chat chat chat NC NOUN Number=Sing 3 obj
        du de de P ADP _ 9 case
        " le le DET DET Number=Sing 9 det
        Mans Mans Mans NPP PROPN _ 6 nmod""",
        "(SENT (NP-SUJ (NPP anne) (NPP roy)) (VN (V aime)) (ADV pa)"
        " (NP-OBJ (DET le) (NC chat) (PP (P+D du) (NP (NPP Mans)))))",
        None,
    ),
]


def _hand_built(*sentences, names=()):
    document = Document("", language="fr")
    for lines, brackets, over_words in sentences:
        tree, sentence = parse_tree(brackets), Sentence([], entities=[])
        tokens = sentence.tokens
        for line in lines.split("\n"):
            typed, text, lemma, tag, upos, feats, head, deprel = line.split()
            if typed == '"':
                tokens[-1].norm += f" {text}"
            else:
                start, form = len(document.text), typed.removesuffix("~")
                tokens.append(Token(form, start, start + len(form), norm=text, tag=tree.tags[len(tokens)]))
                document.text += form + " " * (form == typed)
            run, place = range(len(tokens) - 1, len(tokens)), (tokens[-1].start, tokens[-1].end)
            if typed != '"' or over_words:
                sentence.words.append(Word(text, run, tag, lemma))
            analysis = text, lemma, upos, feats.strip("_"), int(head), deprel
            sentence.ud_words.append(UdWord(*analysis, run, len(sentence.words) - 1, *place))
        sentence.tree, sentence.normalized_tree = tree, parse_tree(over_words or brackets)
        document.sentences.append(sentence)
    for label, run, standard in names:  # In the last sentence.
        start, end = tokens[run[0]].start, tokens[run[-1]].end
        sentence.entities.append(Entity(label, start, end, document.text[start:end], standard, run))
    document.normalized = document.text
    return document


@pytest.fixture(scope="session")
def analysed_posts():
    """Posts with every layer and their columns, built by hand. One is empty, and one is in Spanish."""
    away, zoe, anne = _ANALYSED
    names = [("PER", range(2), "Anne Roy"), ("LOC", range(7, 8), "Mans")]
    documents = [
        _hand_built(away),
        Document(""),
        _hand_built(zoe),
        "es",
        _hand_built(away, anne, names=names),
    ]
    sources = ["sms", "sms", "forum", "forum", "sms"]
    return [
        (document, {"id": f"p{number}", "source": source, "date": f"2031-{(number + 1) // 2:02}-09 10:00"})
        for number, (document, source) in enumerate(zip(documents, sources, strict=True), 1)
    ]
