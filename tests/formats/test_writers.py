import io
import json
import re

import pytest
from rich.console import Console

from verlan.document import Change, Document, Sentence, Token, Word
from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.formats.conllu import read_conllu
from verlan.formats.conllu_writer import write_conllu
from verlan.formats.files import StartedFile
from verlan.formats.jsonl import from_json, to_json
from verlan.formats.pretty import Pretty
from verlan.formats.readers import document_of
from verlan.formats.writers import WRITERS, render
from verlan.tree import Bracket, Tree
from verlan.ud.upos import universal_tags


def analysed(text, links, language="fr", tree=None):
    """A post from its links: the typed tokens, their tags, their norm, and `text/tag/lemma` for each word."""
    sentence = Sentence([], normalized_tree=tree and parse_tree(tree))
    for typed, tags, norm, words in links:
        first = len(sentence.tokens)
        for piece, tag in zip(typed.split("|"), tags.split(), strict=True):
            start = text.index(piece, sentence.tokens[-1].end if sentence.tokens else 0)
            sentence.tokens.append(Token(piece, start, start + len(piece), norm="", tag=tag))
        sentence.tokens[first].norm = norm
        if norm != typed:
            sentence.tokens[first].change = Change("stretching" if "ooo" in typed else "phonetic", 0.75)
        for word in words.split("|"):
            form, tag, lemma = word.split("/")
            sentence.words.append(Word(form, range(first, len(sentence.tokens)), tag, lemma))
    return Document(text, [sentence], " ".join(link[2] for link in links), language)


def rows(document, *columns):
    (sentence,) = read_conllu(StartedFile("output", render(document, "conllu", id=1).split("\n")))
    everything = [token.row for token in sentence.multiword_tokens] + sentence.rows
    return [" ".join(getattr(row, column) for column in columns) for row in everything]


def shown(document, width=80):
    output = io.StringIO()
    Console(file=output, width=width, color_system=None).print(Pretty(document))
    return output.getvalue()


@pytest.fixture
def post():
    links = [
        ("parce\u00a0que", "CS", "parce\u00a0que", "parce\u00a0que/CS/parce que"),
        ("jdors", "CLS+V", "je dors", "je/CLS/moi|dors/V/dormir"),
        (": )", "I", ": )", ": )/I/: )"),
    ]
    document = analysed("parce\u00a0que\njdors: )", links)
    (sentence,) = document.sentences
    tokens, words = ([item.text for item in items] for items in (sentence.tokens, sentence.words))
    sentence.tree = Tree(tuple(tokens), ("CS", "CLS+V", "I"), (Bracket("SENT", 0, 3), Bracket("VN", 1, 2)))
    sentence.normalized_tree = Tree(
        tuple(words), ("CS", "CLS-SUJ", "V", "I"), (Bracket("SENT", 0, 4), Bracket("VN", 1, 3))
    )
    sentence.confidence = 0.5
    return document


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("brackets", "(ROOT (SENT (CS parce_que) (VN (CLS+V jdors)) (I :_-RRB-)))\n"),
        ("tagged", "parce_que/CS jdors/CLS+V :_)/I\n"),
        ("text", "parce\u00a0que je dors : )\n"),
    ],
)
def test_line_formats(post, format, expected):
    assert render(post, format) == expected
    assert render(post, format, id="a\tb\n") == f"a b\t{expected}"


def test_multilexnorm(post):
    assert render(post, "multilexnorm") == "parce que\tparce que\njdors\tje dors\n: )\t: )\n\n"


def test_a_blank_post_has_a_line_only_in_text_and_jsonl():
    written = {format: text for format in WRITERS if (text := render(Document(" "), format))}
    assert written == {"text": "\n", "jsonl": '{"text": " ", "sentences": []}\n'}


@pytest.mark.parametrize("format", ["text", "jsonl"])
def test_one_line_for_each_post(format):
    text = "a\r\nb\u2028c\x85d\x0be"
    assert len(render(Document(text, normalized=text), format).splitlines()) == 1


def test_stages_that_did_not_run_leave_no_trace():
    document = Document("a b", [Sentence([Token("a", 0, 1)]), Sentence([Token("b", 2, 3)])])
    assert to_json(document)["sentences"][0] == {
        "tokens": [{"text": "a", "start": 0, "end": 1, "kind": "word"}]
    }
    assert (render(document, "text"), render(document, "tagged")) == ("a b\n", "a\nb\n")
    with pytest.raises(InputError, match="has not been parsed"):
        render(document, "brackets")
    with pytest.raises(InputError, match="not an output format"):
        render(document, "xml")


def test_jsonl_round_trip(post):
    written = json.loads(render(post, "jsonl", id=7))
    (sentence,) = written["sentences"]
    assert list(written) == ["id", "text", "normalized", "sentences"]
    assert list(sentence) == ["tokens", "words", "tree", "normalized_tree", "confidence", "fallback"]
    assert sentence["words"][1] == {"text": "je", "tokens": [1], "tag": "CLS", "lemma": "moi"}
    assert (sentence["tokens"][1]["change"], sentence["tokens"][1]["confidence"]) == ("phonetic", 0.75)
    assert from_json(written, language="fr") == post


def test_conllu(post):
    assert write_conllu(post, "a/b c", {"user name": "bob\n# text = x"}).split("\n") == [
        "# newdoc id = a_b_c",
        "# meta::user_name = bob # text = x",
        "# sent_id = a_b_c-1",
        "# text = parce que jdors: )",
        "1\tparce\tparce\tADV\tCS\tExtPos=SCONJ\t4\tmark\t_\t_",
        "2\tque\tque\tSCONJ\tCS\t_\t1\tfixed\t_\t_",
        "3\tj\tmoi\tPRON\tCLS\tEmph=No|Number=Sing|Person=1|PronType=Prs|Typo=Yes\t4\tnsubj\t_\t"
        "CorrectForm=je|CorrectSpaceAfter=Yes|SpaceAfter=No",
        "4\tdors\tdormir\tVERB\tV\tMood=Ind|Number=Sing|Person=1|Tense=Pres|VerbForm=Fin\t0\troot\t_\t"
        "SpaceAfter=No",
        "5\t:\t:)\tINTJ\tI\tTypo=Yes\t4\tdiscourse\t_\t_",
        "6\t)\t_\tX\tI\t_\t5\tgoeswith\t_\t_",
        "",
        "",
    ]


def test_conllu_marks_split_words_and_chosen_spellings():
    links = [
        ("c|t", "Y CLS+V", "c'était", "c'/CLS/ce|était/V/être"),
        ("trooop", "ADV", "trop", "trop/ADV/trop"),
        ("gé|nial", "Y ADJ", "génial", "génial/ADJ/génial"),
    ]
    tree = "(SENT (VN (CLS-SUJ c') (V était)) (AP-ATS (ADV trop) (ADJ génial)))"
    document = analysed("c t trooop gé nial", links, tree=tree)
    assert rows(document, "form", "lemma", "upos", "xpos", "head", "deprel", "misc") == [
        "c ce PRON CLS 4 nsubj CorrectForm=c'",
        "t être AUX V 4 cop CorrectForm=était",
        "trooop trop ADV ADV 4 advmod Style=Expr|CorrectForm=trop",
        "gé génial ADJ ADJ 0 root _",
        "nial _ X Y 4 goeswith _",
    ]
    assert ["Typo=Yes" in one for one in rows(document, "feats")] == [True, True, False, True, False]


def test_conllu_cuts_french_contractions():
    links = [("o", "P+D", "au", "au/P+D/au"), ("lit", "NC", "lit", "lit/NC/lit")]
    document = analysed("o lit", links, tree="(SENT (PP (P+D au) (NP (NC lit))))")
    assert rows(document, "id", "form", "upos", "head", "deprel", "misc") == [
        "1-2 o _ _ _ CorrectForm=au",
        "1 à ADP 3 case _",
        "2 le DET 3 det _",
        "3 lit NOUN 0 root _",
    ]


def test_conllu_joins_english_clitics_and_has_no_heads_without_a_tree():
    links = [
        ("do", "VBP", "do", "do/VBP/do"),
        ("nt", "RB", "n't", "n't/RB/not"),
        ("go", "VB", "go", "go/VB/go"),
    ]
    assert rows(analysed("dont go", links, "en"), "id", "form", "upos", "head", "misc") == [
        "1-2 dont _ _ _",
        "1 do AUX _ _",
        "2 nt PART _ CorrectForm=n't",
        "3 go VERB _ _",
    ]


def test_conllu_fields_hold_no_line_end_and_are_composed():
    document = document_of(Tree((":\t\n)", "e\u0301"), ("I", "NC")))
    assert rows(document, "form") == [": )", "é"]


@pytest.mark.parametrize(
    ("language", "tree", "expected"),
    [
        ("fr", "(S (CLS il) (V avoir) (ADV tout) (VPP vu) (DET 2) (NC fois))", "PRON AUX ADV VERB NUM NOUN"),
        ("fr", "(S (CLS il) (V avoir) (DET un) (NC chat))", "PRON VERB DET NOUN"),
        (
            "en",
            "(S (EX there) (VP (VBZ be) (NP (DT this) (NN tea)) (PP (TO to) (NP (DT that)))))",
            "PRON VERB DET NOUN ADP PRON",
        ),
        (
            "en",
            "(SBAR (IN after) (SQ (VBP have) (NP (DT the) (NNS cats)) (VP (VBN left))))",
            "SCONJ AUX DET NOUN VERB",
        ),
        (None, "(S (NOUN a) (NN b))", "NOUN X"),
    ],
)
def test_universal_tags_depend_on_context(language, tree, expected):
    (sentence,) = document_of(parse_tree(tree)).sentences
    sentence.words = [
        Word(token.text, range(at, at + 1), token.tag) for at, token in enumerate(sentence.tokens)
    ]
    sentence.normalized_tree = sentence.tree
    assert universal_tags(sentence, language) == expected.split()


def test_pretty_aligns_changes_and_indents_the_tree(post):
    assert shown(post).replace("\u00a0", " ").splitlines() == [
        "parce que  jdors    : )",
        "           je dors",
        "CS         CLS+V    I",
        "SENT",
        "├─ parce que/CS",
        "├─ VN  jdors/CLS+V",
        "└─ : )/I",
        "",
    ]


def test_pretty_keeps_columns_together_when_it_wraps(post):
    assert shown(post, width=14).splitlines()[3:6] == ["jdors    : )", "je dors", "CLS+V    I"]


def test_pretty_shows_markup_and_escapes_as_text():
    leaves = ("[bold]a[/]", ":smile:", "\x1b[2J\x9b\u202e")
    output = shown(document_of(Tree(leaves, ("X",) * 3, (Bracket("[red]", 0, 3),))))
    assert "[red]  [bold]a[/]/X :smile:/X \\x1b[2J\\x9b\\u202e/X" in output
    assert not re.search("[\x1b\x9b\u202e]", output)


def test_pretty_shows_a_deep_tree():
    output = shown(document_of(parse_tree("(NP " * 1100 + "(NN tea)" + ")" * 1100)))
    assert output.count("NP") == 1100


def test_conllu_heads_are_content_words():
    tree = "(S (NP-SBJ (PRP we)) (VP (MD may) (VP (VB be) (PP-PRD (IN at) (NP (DT the) (NN zoo))))) (. .))"
    document = document_of(parse_tree(tree))
    document.language = "en"
    assert rows(document, "head", "deprel") == [
        "6 nsubj",
        "6 aux",
        "6 cop",
        "6 case",
        "6 det",
        "0 root",
        "6 punct",
    ]
