"""``verlan annotate``: files in and out."""

import json
import os
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from verlan.annotate import versions
from verlan.annotate.actions import Edit, perform
from verlan.annotate.project import Project
from verlan.cli import app
from verlan.errors import InputError
from verlan.formats import read_documents
from verlan.formats.writers import render

POSTS = Path(__file__).parents[2] / "treebanks" / "fr-informal" / "chat-01.posts"
BRACKETS = """\
(ROOT (SENT (VN-SUJ (CLS+V jsuis)) (Y la) (ADV bas) (NP-1 (-NONE- *T*)) (FRAG (I :-RRB-))))
(ROOT (SENT (NP-VOC (NPP @zoe)) (VN (VIMP appelle)) (NP-OBJ (DET le) (NC 06_12_34_56_78))))
"""
CONLLU = """\
# sent_id = a1
# text = va au lit
1\tva\taller\tVERB\tVIMP\tMood=Imp\t0\troot\t_\t_
2-3\tau\t_\t_\t_\t_\t_\t_\t_\t_
2\tà\tà\tADP\tP\t_\t4\tcase\t_\t_
3\tle\tle\tDET\tDET\t_\t4\tdet\t_\t_
4\tlit\tlit\tNOUN\tNC\tGender=Masc\t1\tobl\t_\tNote=x

"""


@pytest.fixture
def verlan(tmp_path, monkeypatch, shared_model):
    """Runs a command on a new project, with the files given as keywords: ``a_mrg`` is ``a.mrg``."""
    monkeypatch.chdir(tmp_path)

    def run(command, *arguments, **files):
        for name, content in files.items():
            Path(name.replace("_", ".")).write_text(content, encoding="utf-8")
        result = CliRunner().invoke(
            app, ["annotate", command, "p.db", *map(str, arguments)], catch_exceptions=False
        )
        assert result.exit_code == 0, result.output
        return result

    run("init", "--lang", "fr")
    return run


def edit(post, action, **fields):
    with Project("p.db") as project:
        user = project.identify(project.invite("ana", adjudicator=True))
        revision = versions.open_version(project, user, post).revision
        perform(project, user, post, Edit(revision=revision, action=action, **fields))


def test_brackets_come_back_as_they_were_until_they_are_edited(verlan):
    assert "Not in the scheme: function VOC (1)" in verlan("import", "a.txt", a_txt=BRACKETS).stderr
    assert verlan("export").stdout == BRACKETS
    edit(1, "relabel", start=2, end=3, text="ADJ")
    edit(2, "pin")  # its label outside the scheme does not make an edit unfinish it
    assert verlan("export").stdout == BRACKETS.replace("(ADV bas)", "(ADJ bas)")
    assert "Passed over 2" in verlan("import", "a.txt").stderr


def test_roots_and_traces_come_back_in_every_format_that_can_hold_them(verlan):
    inner = "(SENT (NP-SUJ-1 (NPP -LSB-)) (VN (V dort) (NP (-NONE- *-1))))"
    trees = [f"(TOP {inner})", f"( {inner} )", inner, inner]
    folded = trees[1].replace(" (VN", "\n    (VN")
    verlan("import", "a.mrg", a_mrg=f"# (a note\n{trees[0]}\n{folded} {inner}\n7\t{inner}\n")
    assert verlan("export").stdout.splitlines() == trees
    for post in (1, 2, 3):
        edit(post, "relabel", start=1, end=2, text="VS")
    edit(4, "delete_phrase", phrase=2)
    edited = inner.replace("(V ", "(VS ").replace("-LSB-", "[")
    written = verlan("export")
    assert written.stdout.splitlines()[:3] == [f"(TOP {edited})", f"( {edited})", edited]
    assert "Post 4 was edited, and lacks (NP (-NONE- *-1))." in written.stderr
    # Through JSONL and back into the project.
    first = json.loads(verlan("export", "--format", "jsonl").stdout.splitlines()[0]) | {"subcorpus": "b"}
    assert first["sentences"][0]["tree_with_traces"] == f"(ROOT {edited})"
    verlan("import", "b.jsonl", b_jsonl=json.dumps(first))
    assert verlan("export", "--subcorpus", "b").stdout == f"(ROOT {edited})\n"
    first["sentences"][0]["tree_with_traces"] = "(X (V a))"
    with pytest.raises(InputError, match=r"c\.jsonl.* 1 words where 2"):
        verlan("import", "c.jsonl", c_jsonl=json.dumps(first))
    verlan("import", "d.mrg", "--pseudonymize", d_mrg=trees[0].replace("-LSB-", "@zoe"))
    assert re.fullmatch(r"\(TOP .*@user.*\*-1\)+\n", verlan("export", "--subcorpus", "d").stdout)


def test_a_treebank_for_review_is_queued_and_can_extend_the_scheme(verlan):
    verlan("import", "a.mrg", "--review", "--extend-scheme", a_mrg=BRACKETS)
    with pytest.raises(InputError, match="no post is final"):
        verlan("export")
    edit(2, "finish")
    assert (
        verlan("export").stdout
        == verlan("export", "--annotator", "ana").stdout
        == BRACKETS.splitlines(True)[1]
    )


def test_conllu_keeps_its_columns_and_gets_trees_under_its_tags(verlan):
    verlan("import", "a.conllu", a_conllu=CONLLU)
    assert verlan("export", "--unfinished", "--format", "conllu").stdout == CONLLU
    edit(1, "finish")
    assert verlan("export", "--format", "conllu").stdout == CONLLU
    edit(1, "lemma", start=3, end=4, text="lire")
    assert "\tlit\tlire\t" in verlan("export", "--format", "conllu").stdout
    tree = verlan("export").stdout
    assert tree.startswith("(ROOT (SENT ") and all(
        leaf in tree for leaf in ("(VIMP va)", "(P+DET au)", "(NC lit)")
    )


def test_jsonl_keeps_its_other_keys_even_after_an_edit(verlan, nlp):
    line = json.dumps({"id": 7, "votes": [3], **json.loads(render(nlp("jsuis là. c bon"), "jsonl"))}) + "\n"
    verlan("import", "a.jsonl", a_jsonl=line)
    assert verlan("export", "--unfinished", "--format", "jsonl").stdout == line
    edit(1, "relabel", text="ET")
    edit(1, "finish")
    post = json.loads(verlan("export", "--format", "jsonl").stdout)
    assert (post["id"], post["votes"], post["sentences"][0]["words"][0]["tag"]) == (7, [3], "ET")


def test_a_noisy_treebank_survives_import_and_export(verlan):
    def facts(path):
        return [
            (
                post.text,
                [(token.start, token.end, token.norm) for token in one.tokens],
                one.alignment,
                str(one.normalized_tree),
            )
            for post in read_documents(path)
            for one in post.sentences
        ]

    verlan("import", POSTS)
    verlan("export", "-o", "out.jsonl")
    assert facts("out.jsonl") == facts(POSTS)


def test_a_split_is_a_stable_partition(verlan):
    verlan("import", POSTS)
    verlan("export", "-o", "a.jsonl", "--dev", 20, "--test", 20)
    verlan("export", "-o", "b.jsonl", "--test", 20)
    parts = [Path(f"a-{part}.jsonl").read_text().splitlines() for part in ("train", "dev", "test")]
    whole = verlan("export", "--format", "jsonl").stdout.splitlines()
    assert all(parts) and sorted(line for part in parts for line in part) == sorted(whole)
    assert Path("b-test.jsonl").read_text().splitlines() == parts[2]
    with pytest.raises(InputError, match="would overwrite an input"):
        verlan("export", "-o", "p.db", "--format", "jsonl")


def test_the_export_trains_a_model_and_a_worse_one_never_takes_over_the_queue(verlan):
    verlan("import", POSTS, "raw.csv", raw_csv='id,text\nx1,"il dort, lui"\nx2,\n')
    verlan("export", "-o", "bank.mrg")
    small = ["--cycles", "0", "--grammars", "1"]
    trained = CliRunner().invoke(
        app, ["train", "bank.mrg", "--lang", "fr", "-o", "one", *small], catch_exceptions=False
    )
    assert trained.exit_code == 0
    assert "keeps its model" in verlan("retrain", "-o", "two", "--forget", *small).stderr
    assert "Pre-annotated 1 untouched" in verlan("preannotate", "--model", "two").stderr
    with Project("p.db") as project:
        assert project.nlp.model.folder == Path("two").resolve()
    last = json.loads(verlan("export", "--unfinished", "--format", "jsonl", "--subcorpus", "raw").stdout)
    assert (last["id"], last["text"]) == ("x1", "il dort, lui")


def test_a_failed_import_adds_nothing(verlan):
    with pytest.raises(InputError, match=r"b\.mrg:2"):
        verlan("import", "a.txt", "b.mrg", a_txt="(lol) oui\n", b_mrg="(SENT (I oui))\n(SENT (NP (DET )))\n")
    with pytest.raises(InputError, match="the limit in a project"):
        verlan("import", "long.txt", long_txt="mot " * 6000)
    assert json.loads(verlan("agreement", "--json").stdout)["Progress"][-1]["Posts"] == 0


def test_pseudonyms_leave_no_trace_in_the_file(verlan):
    raw = "@Zoe écris à zoe@example.com, vois https://example.net/zoe ou le 06 12 34 56 78\n"
    verlan("import", "a.txt", "b.mrg", "--pseudonymize", a_txt=raw, b_mrg=BRACKETS)
    stored = Path("p.db").read_bytes().lower()
    assert b"zoe" not in stored and b"34 56" not in stored and b"34_56" not in stored
    first, _, last = map(
        json.loads, verlan("export", "--unfinished", "--format", "jsonl").stdout.splitlines()
    )
    handle = first["text"].split()[0]
    assert f"(NP-VOC (NPP {handle}))" in last["sentences"][0]["tree"]


def texts(verlan):
    lines = verlan("export", "--unfinished", "--format", "jsonl").stdout.splitlines()
    return [json.loads(line)["text"] for line in lines]


def test_a_pipe_loses_none_of_its_posts(verlan):
    reading, writing = os.pipe()
    os.write(writing, b"il dort\noui\n")
    os.close(writing)
    with pytest.raises(InputError, match="--from raw"):
        verlan("import", f"/dev/fd/{reading}")
    verlan("import", f"/dev/fd/{reading}", "--from", "raw")
    os.close(reading)
    assert texts(verlan) == ["il dort", "oui"]


def test_a_folder_a_table_without_a_header_and_a_post_that_parse_left_out(verlan):
    Path("in").mkdir()
    Path("in/a.csv").write_text("1,il dort ici\n")
    Path("in/b.mrg").write_text("(SENT (I oui))\n")
    Path("in/c.jsonl").write_text('{"text": "hola que tal", "sentences": [], "language": "es"}\n')
    assert "reading the column '2'" in verlan("import", "in", "--no-header").stderr
    assert texts(verlan) == ["il dort ici", "oui", "hola que tal"]


def test_an_export_is_what_its_name_and_options_say_or_is_refused(verlan):
    verlan("import", "a.mrg", a_mrg=BRACKETS)
    for options, cause in [
        (["-o", "posts.csv"], "the suffix names no format"),
        (["-o", "b.conllu", "--normalized"], "is for brackets"),
        (["--subcorpus", "b"], "there are a"),
    ]:
        with pytest.raises(InputError, match=cause):
            verlan("export", *options)
    verlan("export", "-o", "v1.2.mrg.gz", "--dev", 50)
    assert sorted(map(str, Path().glob("v1*"))) == ["v1.2-dev.mrg.gz", "v1.2-train.mrg.gz"]
