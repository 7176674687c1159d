import json
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from verlan.cli import app
from verlan.document import Document, Sentence, Token
from verlan.formats.jsonl import to_json
from verlan.formats.vertical import ATTRIBUTES, write_vertical

FORMS = ["</s>", "a&amp;\tb", "\x1b\ud83d", "é&" * 3000]
COLUMNS = {
    "Créé le": 'a "b"\n<c>',
    "cree_le": None,
    "2": "x",
    "日": "y",
    "id": "other",
    "long": "é&" * 40_000,
}


@pytest.fixture
def awkward():
    return write_vertical(Document("", [Sentence([Token(form, 0, 1) for form in FORMS])]), 7, COLUMNS)


def test_a_line_for_each_token_with_all_its_words(analysed_posts):
    document, columns = analysed_posts[-1]
    lines = write_vertical(document, "p5", columns).splitlines()
    assert lines[:3] == [
        '<text id="p5" source="sms" date="2031-03-09 10:00">',
        "<s>",
        "jsuis\tje suis\tCLS+V\tmoi|être\tPRON|AUX\tNumber=Sing|Mood=Ind|Number=Sing\t1\t3|3\tnsubj|cop",
    ]
    assert [line.split("\t")[0] for line in lines[6:]] == [
        *("</s>", "<s>", '<entity label="PER" norm="Anne Roy">', "anne", "roy", "</entity>", "aime", "pa"),
        *("le", "chat", "du", '<entity label="LOC" norm="Mans">', "Mans", "</entity>", "</s>", "</text>"),
    ]


def test_any_text_and_any_column_stay_text(awkward):
    text = ElementTree.fromstring(awkward)
    assert list(text.attrib) == ["id", "cree_le", "cree_le_2", "column_2", "column", "id_2", "long"]
    assert text.get("cree_le") == 'a "b" <c>' and COLUMNS["long"].startswith(text.get("long"))
    rows = [line.split("\t") for line in text[0].text.strip().split("\n")]
    assert [row[0][:8] for row in rows] == ["</s>", "a&amp; b", "\ufffd\ufffd", "é&é&é&é&"]
    assert {len(row) for row in rows} == {len(ATTRIBUTES)}
    assert max(len(line.encode()) for line in awkward.splitlines()) < 4200


def test_the_commands_keep_the_columns(analysed_posts, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("id,language,text\nx,y,hi there\nz,y,\n")
    CliRunner().invoke(app, ["tokenize", "--lang", "en", "a.csv", "-o", "a.vrt"])
    assert (tmp_path / "a.vrt").read_text().splitlines() == [
        *('<text id="x" input_language="y" language="en">', "<s>"),
        *("hi\t_\t_\t_\t_\t_\t1\t_\t_", "there\t_\t_\t_\t_\t_\t2\t_\t_", "</s>", "</text>"),
    ]
    document, columns = analysed_posts[0]
    result = CliRunner().invoke(app, ["convert", "--to", "vertical"], json.dumps(columns | to_json(document)))
    assert result.stdout == write_vertical(document, "p1", columns)


@pytest.mark.skipif(not shutil.which("cqp"), reason="needs the Corpus Workbench")
def test_the_corpus_workbench_reads_it(analysed_posts, awkward, tmp_path):
    def run(line, input=None):
        done = subprocess.run(line.split(), input=input, capture_output=True, encoding="utf-8", check=True)
        assert not done.stderr
        return done.stdout

    posts = (write_vertical(one, own["id"], own) for one, own in analysed_posts if one != "es")
    (tmp_path / "data").mkdir()
    names = "id+source+date+cree_le+cree_le_2+column_2+column+id_2+long"
    positional = " ".join(f"-P {name}" for name in ATTRIBUTES[1:])
    structures = f"-S s:0 -S entity:0+label+norm -S text:0+{names}"
    encode = f"cwb-encode -d {tmp_path}/data -R {tmp_path}/posts -c utf8 -xsB {positional} {structures}"
    run(encode, "".join(posts) + awkward)
    run(f"cwb-makeall -r {tmp_path} POSTS")
    queries = {
        '[lemma = "(.*\\|)?être"]': ["jsuis\tp1", "jsuis\tp5"],
        '[norm="pas"] :: match.text_source="forum"': ["pas\tp3"],
        '<entity_label="PER"> []+ </entity_label>': ["anne roy\tp5"],
        '"</s>" :: match.text_cree_le=\'a "b" <c>\'': ["</s>\t7"],
    }
    for query, lines in queries.items():
        script = f"POSTS; A = {query}; tabulate A match .. matchend word, match text_id;\n"
        assert run(f"cqp -c -r {tmp_path}", script).splitlines()[1:] == lines
