import pytest

from verlan.errors import InputError
from verlan.formats import read_documents
from verlan.formats.jsonl import from_json, to_json
from verlan.formats.writers import render


def read(tmp_path, content, name="names.txt"):
    (tmp_path / name).write_text(content, encoding="utf-8")
    return list(read_documents(tmp_path / name))


def names(document):
    return [(one.label, document.text[one.start : one.end]) for one in document.sentences[0].entities]


@pytest.mark.parametrize(
    "content",
    [
        "#\tO\nAda\tB-PER\nKing\tI-PER\nZoé\tB-PER\nà\tO\nLyon\tB-LOC\n",
        "\ufeff# O\r\nAda B-PER\r\nKing I-PER\r\nZoé B-PER\r\nà O\r\nLyon B-LOC\r\n\r\n\r\n",
        "-DOCSTART- -X- -X- O\n\n# # O O\nAda N I-NP I-PER\nKing N I-NP I-PER\nZoé N B-NP B-PER\n"
        "à P I-PP O\nLyon N I-NP I-LOC",
        "#\tO\nAda\tB-PER\nKing\tE-PER\nZoé\tS-PER\nà\tO\nLyon\tS-LOC\n",
        "# newdoc\n1\t#\tO\t-\t-\n2\tAda\tB-PER\t-\ta\n3\tKing\tI-PER\t-\ta\n4\tZoé\tB-PER\t-\ta\n"
        "5\tà\tO\t-\t-\n6\tLyon\tB-LOC\t-\ta\n",
    ],
)
def test_the_usual_layouts_give_the_same_entities(tmp_path, content):
    (post,) = read(tmp_path, content)
    assert post.text == "# Ada King Zoé à Lyon"
    assert names(post) == [("PER", "Ada King"), ("PER", "Zoé"), ("LOC", "Lyon")]


def test_the_text_comes_from_its_comment_and_survives_writing(tmp_path):
    first, second = read(tmp_path, "# text = Lyon, ok\nLyon\tB-LOC\n,\tO\nok\tO\n\nl'\tO\nONU\tB-ORG\n")
    assert (first.text, second.text, names(second)) == ("Lyon, ok", "l'ONU", [("ORG", "ONU")])
    assert read(tmp_path, render(first, "iob2")) == [first] == [from_json(to_json(first))]


def test_a_line_without_a_tag_is_named(tmp_path):
    with pytest.raises(InputError, match=r"a\.iob2:2: expected a token, a tab and a tag"):
        read(tmp_path, "a\tO\nb\tPER\n", "a.iob2")
