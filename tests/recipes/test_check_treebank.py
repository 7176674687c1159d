from pathlib import Path

from recipes.check_treebank import check
from verlan.languages import load_language

FAULTY = """{slt=salut}
(SENT (FRAG (I salut)))

SLT
(SENT (I SLT))

oui
(SENT (I non))

toi
(S (NP-SBJ (PRP toi)))

bon
(SENT (SENT (I bon)))
"""


def test_the_projects_treebanks_have_no_problem():
    files = sorted((Path(__file__).parents[2] / "treebanks").rglob("*.posts"))
    report = check(files, load_language("fr"))
    assert report.problems == []
    assert report.counts["posts"] > 0


def test_every_problem_is_listed_with_its_line(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").write_text(FAULTY)
    Path("b").write_text("# only a comment\n")
    assert check([Path("a"), Path("b")], load_language("fr")).problems == [
        "a:4: the same post is at a:1",
        "a:8: the next leaf is 'non', but the post goes on with 'oui'",
        "a:11: a sentence needs one SENT, over all its words",
        "a:11: “PRP” is not a tag of this project's scheme",
        "a:11: “S” is not a phrase of this project's scheme",
        "a:11: “SBJ” is not a function of this project's scheme",
        "a:14: a sentence needs one SENT, over all its words",
        "b: the file has no posts",
    ]
