"""Random patterns over random dependency trees, against a matcher that tries every pair of words."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.document import Document, Sentence, Token, UdWord, Word
from verlan.errors import InputError
from verlan.search import Query, concordance, listing
from verlan.treebank.search import Pattern


def above(words, at):
    head = words[at].head - 1
    return [head, *above(words, head)] if head >= 0 else []


def sisters(words, a, b):
    return words[a].head == words[b].head


FORWARDS = {
    (">", "<"): lambda words, a, b: words[b].head == a + 1,
    (">++", "<--"): lambda words, a, b: words[b].head == a + 1 and a < b,
    (">--", "<++"): lambda words, a, b: words[b].head == a + 1 and b < a,
    (">>", "<<"): lambda words, a, b: a in above(words, b),
    (".", "-"): lambda words, a, b: b == a + 1,
    ("..", "--"): lambda words, a, b: a < b,
    ("$+", "$-"): lambda words, a, b: sisters(words, a, b) and b == a + 1,
    ("$++", "$--"): lambda words, a, b: sisters(words, a, b) and a < b,
    ("==", "=="): lambda words, a, b: a == b,
}
DESCRIPTIONS = {
    "{}": lambda word: True,
    "{$}": lambda word: word.head == 0,
    "{lemma:a}": lambda word: word.lemma == "a",
    "{lemma:ab|é}": lambda word: word.lemma in ("ab", "é"),
    "{lemma:/a./}": lambda word: word.lemma == "ab",
    "!{lemma:a;Number:Sing}": lambda word: not (word.lemma == "a" and "Sing" in word.feats),
    "{Number!:Plur}": lambda word: "Plur" not in word.feats,
}


def random_post(rng, number):
    sentences, text = [], ""
    for _ in range(rng.randint(1, 2)):
        order = rng.sample(range(size := rng.randint(1, 7)), size)
        heads = {at: rng.choice(order[:rank]) + 1 if rank else 0 for rank, at in enumerate(order)}
        sentences.append(sentence := Sentence([]))
        for at in range(size):
            form, run = f"w{number}.{len(text)}", range(at, at + 1)
            place = len(text), len(text := text + form + " ") - 1
            lemma, feats = rng.choice(["a", "ab", "é"]), rng.choice(["", "Number=Sing", "Number=Plur,Sing"])
            arc = heads[at], rng.choice(["obj", "obl:mod"]) if heads[at] else "root"
            sentence.tokens.append(Token(form, *place))
            sentence.words.append(Word(form, run))
            sentence.ud_words.append(UdWord(form, lemma, "X", feats, *arc, run, at, *place))
    return Document(text, sentences)


def random_relation(rng, depth, name=""):
    """Its text, and the function that lists the words to which it leads from one."""
    (pair, holds), is_converse = rng.choice(list(FORWARDS.items())), rng.random() < 0.5
    deprel = rng.choice(["", "obj", "obl:mod"]) if pair[0] in (">", ">++", ">--") else ""
    text, fits = random_node(rng, depth, name)

    def related(words, a):
        pairs = [(b, (b, a) if is_converse else (a, b)) for b in range(len(words))]
        return [
            b
            for b, ends in pairs
            if holds(words, *ends) and deprel in ("", words[ends[1]].deprel) and fits(words, b)
        ]

    return f"{pair[is_converse]}{deprel} ({text})", related


def random_node(rng, depth, name=""):
    text, fits = rng.choice(list(DESCRIPTIONS.items()))
    if not depth or rng.random() < 0.3:
        return text + name, lambda words, a: fits(words[a])
    (one, first), (other, second) = (random_relation(rng, depth - 1) for _ in range(2))
    template, combine = rng.choice(
        [
            ("{} {}", lambda x, y: x and y),
            ("[{} | {}]", lambda x, y: x or y),
            ("!{} ?{}", lambda x, y: not x),
            ("![{} & !{}]", lambda x, y: not x or y),
        ]
    )
    whole = f"{text}{name} {template.format(one, other)}"
    return whole, lambda words, a: fits(words[a]) and combine(first(words, a), second(words, a))


def test_against_brute_force(write, tmp_path):
    rng, matched = random.Random(0), 0
    posts = [random_post(rng, number) for number in range(12)]
    file = write(tmp_path / "a.parquet", [(post, {}) for post in posts], ("tokenize", "dependencies"))
    for _ in range(200):
        (first, fits), (relation, related) = random_node(rng, 1), random_relation(rng, 1, "=b")
        pattern = f"({first.replace('}', '}=a', 1)}) {relation}"
        expected = [
            (words[a].text, words[related(words, a)[0]].text)
            for words in (sentence.ud_words for post in posts for sentence in post.sentences)
            for a in range(len(words))
            if fits(words, a) and related(words, a)
        ]
        assert list(listing(Query(pattern, file), nodes=["a", "b"]).rows) == expected, pattern
        matched += bool(expected)
    assert matched > 100


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{lemme:chat}", "column 2: 'lemme' is no attribute; write name:value, with word, typed, lemma"),
        ("{Number=Plur}", "column 2: 'Number=Plur' is no attribute"),
        ("{lemma chat}", "column 8: expected a colon"),
        ("{lemma:chat", "column 12: expected ; or }"),
        ("{word:parce que}", 'column 13: expected ; or }.*"quotes"'),
        ('{word:""}', "column 7: nothing can match this"),
        ("{feats:Plur}", "column 8: expected features, as in feats:{Number:Plur}"),
        ("{} >obj", "column 8: expected a word, such as {}"),
        ("{} >>obj {}", "column 6: >> takes no name"),
        ("{} $ {}", r"column 4: \$ is not a supported"),
        ("{}=a > {} . =a", "column 13: a name cannot be referred back"),
        ("{} : {}", "column 4: expected a relation"),
        pytest.param("{}" + " > {}" * 201, "more than 200 relations", id="wide"),
        pytest.param("{} " + "> ({} " * 60, "more than 50 levels", id="deep"),
        pytest.param("{lemma:" + "a|" * 50_000, "limit of 100,000 characters", id="long"),
    ],
)
def test_errors(pattern, message):
    with pytest.raises(InputError, match=message):
        Pattern(pattern)


NODES = ["{}", "{$}", "{lemma:pas}", "{entity:PER}=a", "{typed:/.a/i}=b", "!{tag:V;Number!:Sing}"]
LABELS = ["@NP", "__=a", "/A/", '"."']
RELATIONS = [">", "<", ">>", "<<", ".", "..", "$++", "$-", "==", "!>", "?<", "?>"]
NOISE = [*'{}()[]|&!?=:;/"\\$@%#\0\ud800é ', "feats:{", "deprel:", "obj", "<#"]


@st.composite
def nearly_patterns(draw):
    """A sound pattern of either notation, with up to two pieces put in or taken out."""
    nodes = st.sampled_from(draw(st.sampled_from([NODES, LABELS + NODES[2:4]])))
    text = draw(nodes)
    for _ in range(draw(st.integers(0, 3))):
        text += f" {draw(st.sampled_from(RELATIONS))} {draw(nodes)}"
    for _ in range(draw(st.integers(0, 2))):
        at = draw(st.integers(0, len(text)))
        text = text[:at] + draw(st.sampled_from(NOISE)) + text[at + draw(st.integers(0, 2)) :]
    return text


@settings(derandomize=True, deadline=None, max_examples=300)
@given(nearly_patterns(), st.booleans())
def test_any_pattern_runs_or_is_refused(folder, text, standard):
    try:
        names = Pattern(text).names
    except InputError as error:
        assert str(error).startswith("pattern, column ") and "\n" not in str(error)
        return
    notes = []
    query = Query(text, folder / "posts.parquet", standard=standard, say=notes.append)
    rows = list(concordance(query, nodes=names, show=["typed", "lemma"], subtree=standard).rows)
    assert bool(rows) != bool(notes) and len(rows) == query.count()
