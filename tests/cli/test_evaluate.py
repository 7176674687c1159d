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


UNIVERSAL = """1 Zoé Zoé PROPN _ _ 2 nsubj _ NER=B-PER
2 parle parler VERB _ _ 0 root _ NER=O
3-4 du _ _ _ _ _ _ _ _
3 de de ADP _ _ 5 case _ NER=O
4 le le DET _ _ 5 det _ NER=O
5 Pérou Pérou PROPN _ _ 2 obl:arg _ NER=B-LOC
""".replace(" ", "\t")


def test_dependencies_and_entities_are_scored_with_the_tags():
    write("gold.conllu", UNIVERSAL)
    write("out", UNIVERSAL.replace("obl:arg", "obl").replace("nsubj", "obj").replace("B-LOC", "O"))
    report = figures("gold.conllu out --by-label")
    assert [report[name] for name in ("tag_accuracy", "uas", "las", "entity_recall")] == [100, 100, 80, 50]
    assert report["by_label"]["relations"]["nsubj"]["recall"] == 0
    assert "LAS 80.00" in " ".join(run("gold.conllu out").stdout.split())


def test_dependencies_are_scored_on_other_words_and_sentences():
    write("gold.conllu", UNIVERSAL)
    rows = ["1 Zoé _ _ _ _ 2 nsubj _ _", "2 parle _ _ _ _ 0 root _ _", "", "1 duPérou _ _ _ _ 0 root _ _"]
    write("out", "\n".join(rows).replace(" ", "\t"))
    report = figures("gold.conllu out")
    assert (report["las"], report["sentence_f1"], report["notes"]) == (50, 0, [])


def test_entities_are_matched_by_their_characters_in_any_format():
    write("gold.iob2", "Zoé\tB-PER\n\nparle\tO\nd\tO\nu\tO\nPé\tB-LOC\nrou\tI-LOC")
    write("out", UNIVERSAL.replace("B-PER", "B-ORG"))
    assert figures("gold.iob2 out")["entity_f1"] == 50


def test_a_models_dependencies_are_scored_from_raw_text():
    write("gold.conllu", UNIVERSAL)
    report = figures("gold.conllu --model fr")
    assert report["word_f1"] == 100 and report["las"] >= 60


@pytest.mark.parametrize(
    ("gold", "predicted", "message"),
    [
        (
            UNIVERSAL,
            UNIVERSAL.replace("0\troot", "1\troot"),
            "out:1: in this sentence, 0 words have the head 0",
        ),
        (UNIVERSAL, UNIVERSAL.replace("0\troot", "²\troot"), "out:1: in this sentence, the head '²' is not"),
        (UNIVERSAL, f"{UNIVERSAL}\n{UNIVERSAL}", "out: 2 sentences for 1 in gold"),
        (UNIVERSAL, f"{UNIVERSAL}\n1\tx" + "\t_" * 8, "out: sentence 2 has no dependencies"),
        ("Go\tB-MISC", GO, "out: gold has only entities"),
    ],
)
def test_refusals_of_dependencies_and_entities(gold, predicted, message):
    write("wanted", gold)
    write("out", predicted)
    with pytest.raises(InputError, match=message):
        run("wanted out")
