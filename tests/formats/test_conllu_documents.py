import pytest

from verlan.formats import read_documents
from verlan.formats.conllu import read_conllu
from verlan.formats.conllu_writer import write_conllu
from verlan.formats.convert import ConversionSettings, convert
from verlan.formats.files import StartedFile
from verlan.formats.jsonl import from_json, to_json


def source(text):
    lines = [line if line.startswith("#") else line.replace(" ", "\t") for line in text.split("\n")]
    return StartedFile("a.conllu", lines)


NOISY = """# newdoc id = 7
# sent_id = 7-1
# text = jdors o Pé rou
1 j moi PRON CLS Person=1|Typo=Yes 2 nsubj _ CorrectForm=je|NER=O|CorrectSpaceAfter=Yes|SpaceAfter=No
2 dors dormir VERB V _ 0 root 0:root NER=O
2.1 dors _ _ _ _ _ _ 2:conj _
3-4 o _ _ _ Typo=Yes _ _ _ CorrectForm=au
3 à à ADP P _ 5 case _ NER=O
4 le le DET DET _ 5 det _ NER=O
5 Pé Pérou PROPN NPP Typo=Yes 2 obl:mod _ NER=B-LOC
6 rou _ X Y _ 5 goeswith _ NER=I-LOC

# sent_id = 7-2
# text = bcp !
1 bcp beaucoup ADV ADV Abbr=Yes 0 root _ CorrectForm=beaucoup|NER=O
2 ! ! PUNCT PONCT _ 1 punct _ NER=O

# sent_id = other
1 oui oui INTJ I _ _ _ _ _
"""


def test_spelling_dependencies_and_entities_are_read():
    post, other = read_documents(source(NOISY))
    assert (post.text, post.normalized) == ("jdors o Pé rou bcp !", "je dors au Pérou beaucoup !")
    first, second = post.sentences
    assert [(word.text, word.feats, word.head, word.start) for word in first.ud_words] == [
        ("je", "Person=1", 2, 0),
        ("dors", "", 0, 1),
        ("à", "", 5, 6),
        ("le", "", 5, 6),
        ("Pérou", "", 2, 8),
    ]
    assert [(one.label, one.text, one.normalized) for one in first.entities] == [("LOC", "Pé rou", "Pérou")]
    assert (second.tokens[0].change.kind, second.entities) == ("abbreviation", [])
    assert (other.sentences[0].ud_words, other.sentences[0].entities) == ([], None)
    assert from_json(to_json(post)) == post


def test_conllu_to_conllu_keeps_every_line():
    written = "".join(convert([source(NOISY)], "conllu", ConversionSettings()))
    assert written.split("\n") == [*source(NOISY).lines, ""]


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("fr", "jsp pk il va o ciné parce que c gé nial. Trooop bien : ) @zoe"),
        ("en", "RT @bo: i dont kno wht u r gonna do w/ it. Sooo good <3 #win"),
    ],
)
def test_a_post_that_is_written_and_read_is_written_the_same(request, language, text):
    def columns(written):
        """XPOS is left out: the later parts of a split word take it from the tokens."""
        sentences = read_conllu(StartedFile("a", written.split("\n")))
        return [(one.comments, [row._replace(xpos="") for row in one.rows]) for one in sentences]

    post = request.getfixturevalue(language)(text)
    written = write_conllu(post, 1)
    (again,) = read_documents(StartedFile("a.conllu", written.split("\n")))
    again.language = language
    assert again.text == text
    assert columns(write_conllu(again, 1)) == columns(written)
