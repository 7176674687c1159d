import json

import pytest

from verlan.errors import InputError
from verlan.formats import multilexnorm, read_documents, read_treebank
from verlan.formats.conllu import read_conllu
from verlan.formats.detect import detect
from verlan.formats.scheme import language_of_tags

CONLLU = """# sent_id = 1
1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_
1\tde\tde\tADP\t_\t_\t3\tcase\t_\t_
2\tle\tle\tDET\t_\tNumber=Sing\t3\tdet\t_\t_
2.1\tx\t_\t_\t_\t_\t_\t_\t_\t_
3\tthé\tthé\tNOUN\t_\t_\t0\troot\t_\tSpaceAfter=No|A=b=c
4\t!\t!\tPUNCT\t_\t_\t3\tpunct\t_\t_
"""
TOKEN = {"text": "a", "start": 0, "end": 1, "tag": "X"}


def post(**sentence):
    return json.dumps({"text": "a", "sentences": [{"tokens": [TOKEN], **sentence}]})


@pytest.fixture
def file(tmp_path):
    def write(text, name="file"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_conllu(file):
    (sentence,) = read_conllu(file(CONLLU))
    assert sentence.comment("sent_id") == "1"
    assert sentence.text == "du thé!"
    assert [(row.form, list(words)) for row, words in sentence.tokens] == [
        ("du", [0, 1]),
        ("thé", [2]),
        ("!", [3]),
    ]
    assert sentence.rows[1].features == {"Number": "Sing"}
    assert sentence.rows[2].notes == {"SpaceAfter": "No", "A": "b=c"}


def test_conllu_as_a_document(file):
    (document,) = read_documents(file(CONLLU))
    assert [(token.text, token.start, token.tag) for token in document.sentences[0].tokens] == [
        ("du", 0, "ADP+DET"),
        ("thé", 3, "NOUN"),
        ("!", 6, "PUNCT"),
    ]


@pytest.mark.parametrize(
    ("text", "format", "leaves"),
    [
        ("\n( (S (A a)\n (B b)))", "brackets", ("a", "b")),
        ("7\t(ROOT (A a))", "brackets", ("a",)),
        ("(S(A a/b))", "brackets", ("a/b",)),
        ("(/PONCT 1/2/NC //PONCT", "tagged", ("(", "1/2", "/")),
        ("7\t#lundi/HT", "tagged", ("#lundi",)),
        ("(:/I", "tagged", ("(:",)),
        (CONLLU, "conllu", ("de", "le", "thé", "!")),
        (post(), "jsonl", ("a",)),
        ("{slt=salut}\n(SENT (I salut))", "posts", ("salut",)),
    ],
)
def test_any_format_gives_trees_whatever_its_name(file, text, format, leaves):
    assert detect(file(text))[0] == format
    assert [tree.leaves for tree in read_treebank(file(text))] == [leaves]


def test_multilexnorm_round_trip(file):
    pairs = [("no", "nobody"), ("body", ""), ("alot", "a lot"), ("#x", "#x")]
    text = multilexnorm.write(pairs) * 2
    assert list(multilexnorm.read(file(text))) == [pairs, pairs]
    assert list(multilexnorm.read(file(text.replace("\t\n", "\n")))) == [pairs, pairs]
    assert next(read_documents(file(text))).normalized == "nobody a lot #x"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "\njust words", "2: 'just words' starts none of the known formats"),
        ("a.tagged", "a/X\nb/X c", "2:5: expected token/TAG, found 'c'"),
        ("a.conllu", "1 a _ X _ _ 0 root _ _", "1: expected 10 tab-separated columns, found 1"),
        ("a.conllu", CONLLU + CONLLU, "9: expected word 5"),
        ("a.conllu", CONLLU.replace("1-2", "1-9"), "7: the sentence ends inside a multiword token"),
        ("a.conllu", CONLLU.replace("\tADP", "\t"), "3: the UPOS column is empty"),
        ("a.norm", "u,you", "1: expected a token, a tab"),
        ("a.norm", "u\tyou\tPRP", "1: expected two columns"),
        ("a.norm", "u\tyou", " post 1 has neither trees nor tags"),
        ("a.jsonl", post() + "\n{", "2:2: expected a JSON object"),
        ("a.jsonl", "[" * 200_000, "1: the JSON is nested too deeply"),
        ("a.jsonl", '{"text": "a"}', "1: not an analysed post: .*missing.*`sentences`"),
        ("a.jsonl", "[]", "1: not an analysed post: Expected `object`"),
        ("a.jsonl", post(tokens=[TOKEN | {"start": 1}]), "1: the token 'a' is not at 1..1"),
        ("a.jsonl", post(words=[{"text": "a", "tokens": [1]}]), "1: the words of a sentence must cover"),
        ("a.jsonl", post(tree="(S (A a) (B b))"), '1: "tree" has 2 leaves where 1'),
    ],
    ids=lambda value: value[:20],
)
def test_errors_name_the_place(file, name, text, message):
    with pytest.raises(InputError, match=f"{name}:{message}"):
        list(read_treebank(file(text, name)))


@pytest.mark.parametrize(
    ("tags", "language"),
    [("CLS-SUJ V DET NC", "fr"), ("PRP VBP CC -NONE- -NONE-", "en"), ("DET NOUN VERB ADV", None), ("", None)],
)
def test_language_of_tags(tags, language):
    assert language_of_tags(tags.split()) == language
