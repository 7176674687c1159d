import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

from verlan.cli import app
from verlan.errors import InputError

SLEEP = "(S (NP-SBJ (PRP We)) (VP (VBP sleep)) (. .))"
GO = "(S (VP (VB Go) (ADVP (RB home))) (. !))"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("gold/a.mrg", SLEEP)
    write("gold/b.mrg", GO)
    write("gold/README", "Not a treebank.")


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(f"{text}\n", encoding="utf-8")


def run(arguments):
    return CliRunner().invoke(app, ["eval", *arguments.split()], catch_exceptions=False)


def figures(arguments):
    return json.loads(run(f"{arguments} --json").stdout)


@pytest.mark.parametrize("predicted", [f"{SLEEP}\n(())", f"{SLEEP}\n", f"\n{GO}", f"{SLEEP}\n\n\n"])
def test_a_failed_parse_is_reported(predicted):
    write("out", predicted)
    report = figures("gold out")
    assert (report["precision"], report["recall"], report["failed"]) == (100, 50, 1)
    assert report["notes"] == ["1 of 2 sentences have no parse; their brackets and tags count as missed."]


def test_blank_lines_between_trees_are_not_failures():
    write("out", f"{SLEEP}\n\n{GO}\n")
    assert figures("gold out")["f1"] == 100


def test_a_folder_of_predictions_is_matched_by_name():
    write("out/a.parsed", SLEEP)
    write("out/b.parsed", GO.replace("ADVP", "NP"))
    rows = figures("gold out")["files"]
    assert {Path(name).name: round(row["f1"]) for name, row in rows.items()} == {"a.mrg": 100, "b.mrg": 67}


def test_conventions_come_from_the_gold_tags_unless_given():
    write("out", "(S (NP (PRP We)) (VP (VBP sleep) (. .)))")
    assert figures("gold/a.mrg out")["f1"] == 100
    assert round(figures("gold/a.mrg out --lang fr")["f1"]) == 67


def test_different_sentence_ends_are_scored_by_characters():
    write("out", f"(S {SLEEP} {GO})")
    report = figures("gold out")
    assert (report["recall"], round(report["precision"]), report["sentences"]) == (100, 86, 1)


def test_the_table():
    write("out", f"{SLEEP.replace('SBJ', 'TMP')}\n{GO.replace('RB', 'NN')}")
    lines = [
        " ".join(line.split())
        for line in run("gold out --functions --by-label --train gold/a.mrg").stdout.splitlines()
    ]
    expected = [
        "F1 100.00",
        "F1 with functions 83.33",
        "Function F1 0.00",
        "Unknown-word tags 66.67",
        "OOV rate 50.00",
    ]
    assert set(lines) >= {*expected, "VP 2 2 100.00 100.00 100.00", "RB 1 0 0.00 0.00 0.00"}


def test_evalb_counts_a_wrapper_that_its_parameters_do_not_delete():
    write("wrapped", f"(ROOT {SLEEP})\n(ROOT (INTJ (UH hi)))")
    write("out", f"(TOP {SLEEP})\n(ROOT (INTJ (UH hi)))")
    write("a.prm", "CUTOFF_LEN 2\nDELETE_LABEL TOP")
    report = figures("wrapped out --params a.prm")
    assert (report["precision"], round(report["recall"])) == (100, 83)
    assert (report["cutoff"]["sentences"], report["cutoff"]["f1"]) == (1, 100)


def test_tags_alone_give_no_bracket_scores():
    write("out", "We/PRP sleep/NN ./.\nGo/VB home/NN !/.")
    for report in figures("gold out"), figures("out out"):
        assert "f1" not in report
    assert round(figures("gold out")["tag_accuracy"]) == 67


def test_multilexnorm():
    write("gold.norm", "u\tyou\nr\tare\n\nok\tok")
    write("out", "u\tYou\nr\tr\n\nok\tok")
    assert figures("gold.norm out")["err"] == 50


@pytest.mark.parametrize(
    ("arguments", "predicted", "message"),
    [
        ("gold", "", "give a file of predictions"),
        ("gold out", GO, "out: 1 sentences for 2 in gold; they part at number 1"),
        ("out gold/a.mrg", "(())", "out:1: the gold tree is empty"),
        ("out gold/a.mrg", "", "out: the file has no sentences"),
        ("out gold", GO, "expected one file named like out, found 0"),
        ("a.norm out", "v\tyou", "post 1 does not have the tokens of gold"),
        ("a.norm gold out", GO, "a.norm: a MultiLexNorm file is scored apart"),
    ],
)
def test_refusals(arguments, predicted, message):
    write("out", predicted)
    write("a.norm", "u\tyou")
    with pytest.raises(InputError, match=message):
        run(arguments)


def test_a_model_is_run_on_the_gold_tokens(dictate):
    tree = "( (SENT (VN (CLS-SUJ il) (V dort)) (PONCT -LRB-) (ADV aujourd'_hui) (PONCT -RRB-)))"
    dictate(tree)
    write("fr.mrg", tree)
    report = figures("fr.mrg --model fr")
    assert (report["tag_accuracy"], report["oov_rate"], report["notes"]) == (100, 0, [])
    assert report["recall"] == 100


def test_a_models_tags_are_made_universal_for_universal_gold(dictate):
    dictate("(SENT (VN (CLS-SUJ il) (V a) (VPP dormi)) (PONCT .))")
    write("fr.tagged", "il/PRON a/AUX dormi/VERB ./PUNCT")
    assert figures("fr.tagged --model fr")["tag_accuracy"] == 100


def test_a_model_is_scored_on_spelling():
    write("fr.norm", "il\til\ndort\tdort\nbcp\tbeaucoup")
    assert [figures(f"fr.norm --model fr {option}")["err"] for option in ("", "--no-normalize")] == [100, 0]
