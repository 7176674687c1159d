import json

import pytest
from typer.testing import CliRunner

from verlan.cli import app
from verlan.errors import VerlanError
from verlan.formats.brackets import parse_tree


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def verlan(*arguments, input=None):
    result = CliRunner().invoke(app, [*map(str, arguments)], input=input, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_each_command_has_its_format_in_a_pipe(fr, dictate):
    dictate("(S (NP-SBJ (DT the) (NN dog)) (VP (VBZ sleeps)))")
    posts = "the dog sleeps\n\nje c pa si c vrai\n"
    assert verlan("tokenize", input="a, b\n\nc!").stdout == "a , b\n\nc !\n"
    assert verlan("normalize", input=posts).stdout.split("\n")[1:] == [
        "",
        fr(posts.split("\n")[2]).normalized,
        "",
    ]
    assert verlan("tag", "--ids", "-", input=posts).stdout.startswith("1\tthe/DT dog/NN sleeps/VBZ\n3\tje/")
    english, french = verlan("parse", input=posts).stdout.splitlines()
    assert parse_tree(english).leaves == ("the", "dog", "sleeps")
    assert "(NP-SBJ " in english
    assert french.startswith("(ROOT (SENT ")


def test_jsonl_has_the_keys_of_the_stages_that_ran():
    def keys(*command):
        post = json.loads(verlan(*command, "--lang", "fr", "--format", "jsonl", "--text", "il dort").stdout)
        return [*post, *post["sentences"][0]]

    assert keys("tokenize") == ["text", "sentences", "tokens"]
    assert keys("parse", "--layers", "Dependencies,trees") == [
        *("text", "normalized", "sentences", "tokens", "words"),
        *("tree", "normalized_tree", "confidence", "fallback", "ud_words"),
    ]


def test_tokenized_input_is_kept_as_given():
    options = ["--lang", "en", "--tokenized", "--no-functions", "--grammars", 1, "--engine", "grammar"]
    tree = verlan("parse", *options, "--text", "I dont -LRB- know -RRB- . Really").stdout
    assert parse_tree(tree).leaves == ("I", "dont", "(", "know", ")", ".", "Really")
    assert "-SBJ" not in tree


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "merci beaucoup pour zzq"),
        (["--no-normalize"], "merci bcp pour zzq"),
        (["--noisiness-threshold", 99], "merci bcp pour zzq"),
        (["--keep", "bcp"], "merci bcp pour zzq"),
        (["--keep", "keep.txt"], "merci bcp pour zzq"),
        (["--rules", "rules.txt"], "merci beaucoup pour Zoé"),
    ],
)
def test_options_reach_the_normaliser(tmp_path, options, expected):
    (tmp_path / "keep.txt").write_text("\ufeffbcp\r\n\r\n")
    (tmp_path / "rules.txt").write_text("zzq -> Zoé\n")
    command = ["normalize", "--lang", "FR", "--changes", "no-case"]  # A model may take "zzq" for a name.
    assert verlan(*command, *options, "--text", "merci bcp pour zzq").stdout == f"{expected}\n"


def test_a_language_folder_normalises_by_its_tables(tmp_path):
    (tmp_path / "oc").mkdir()
    (tmp_path / "oc" / "language.toml").write_text('code = "oc"\n')
    (tmp_path / "oc" / "rules.txt").write_text("pq -> perqué\n")
    assert verlan("normalize", "--lang", "oc", "--text", "pq pas").stdout == "perqué pas\n"


def test_a_table_keeps_its_ids_and_columns(tmp_path):
    table = "Key;Body;Bio\nk1;hi, you;I like cats\nk2;;I like dogs\n"
    options = ["--lang", "en", "--column", "body", "--id-column", "key"]
    assert (
        verlan("tokenize", *options, "--ids", "--input-format", "csv", input=table).stdout
        == "k1\thi , you\nk2\t\n"
    )
    (tmp_path / "in.csv").write_text(table)
    verlan("tokenize", "in.csv", *options, "--rows", "token", "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines()[:2] == [
        "row,Key,Bio,language,sentence,token,start,end,text,kind,error",
        "1,k1,I like cats,en,0,0,0,2,hi,word,",
    ]
    verlan("tokenize", "in.csv", *options, "-o", "parts/")
    assert (tmp_path / "parts" / "part-000000.parquet").exists()


def test_failures_and_other_languages_are_counted(tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "hi"}\n{"text": "今日は暑いですね"}\nbroken\n')
    other, failed = verlan("tokenize", "in.jsonl").stderr.splitlines()
    assert "1 of 3 rows are in other languages" in other
    assert "1 of 3 rows failed" in failed
    assert "in.jsonl:3" in failed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("parse --lang klingon", "not a shipped model"),
        ("parse --engine steam", "not an engine"),
        ("parse --model fr --lang en", "this model is for fr"),
        ("parse --format yaml", "not an output format"),
        ("parse -o out.docx", "give --format"),
        ("parse -o nowhere/out.csv", "cannot be written"),
        ("parse --rows token --format jsonl", "--rows is for tables"),
        ("tag --rows phrase", "need `verlan parse`"),
        ("tag --format brackets", "needs `verlan parse`"),
        ("parse --text a b", "not both"),
        ("normalize --keep missing.txt", "no such file"),
        ("normalize --rules bad.txt", "bad.txt:1"),
        ("normalize --rules bad.txt -o bad.txt", "overwrite an input"),
        ("tokenize long.txt", "the limit is 1,000,000"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    (tmp_path / "bad.txt").write_text("no arrow\n")
    (tmp_path / "long.txt").write_text("a" * 1_000_001)
    with pytest.raises(VerlanError, match=message):
        verlan(*arguments.split(), input="hello you\n")


@pytest.mark.parametrize("command", ["noisiness --lines --lang en", "cluster --clusters 2 --min-count 1"])
def test_other_commands_take_tables_too(tmp_path, command):
    (tmp_path / "in.txt").write_text("a cat sleeps\nthe dog eats\n")
    (tmp_path / "in.csv").write_text("bio;said\nit is me;a cat sleeps\nit is you;the dog eats\n")
    assert (
        verlan(*command.split(), "in.csv", "--column", "said").stdout
        == verlan(*command.split(), "in.txt").stdout
    )


def test_suggested_rules_are_for_the_main_language_and_can_be_used(tmp_path):
    posts = "je pense que le gouvernemant a tort\n" * 3 + "i think the govermnent is wrong\n" * 2
    verlan("normalize", "--suggest-rules", "-o", "rules.txt", input=posts)
    rules = (tmp_path / "rules.txt").read_text()
    assert "gouvernemant -> gouvernement" in rules
    assert "govermnent" not in rules
    assert (
        verlan("normalize", "--rules", "rules.txt", "--text", "le gouvernemant").stdout == "le gouvernement\n"
    )


def test_an_earlier_output_in_the_input_folder_is_named_as_the_cause(tmp_path):
    (tmp_path / "a.csv").write_text("Text\nil dort ici\n")
    (tmp_path / "b.txt").write_text("elle mange\n")
    verlan("tokenize", "--lang", "fr", ".", "-o", "out.csv")
    with pytest.raises(VerlanError, match="would overwrite an input"):
        verlan("tokenize", "--lang", "fr", ".", "-o", "out.csv")


@pytest.mark.parametrize("output", ["a.csv.gz", "a.parquet", "parts/"])
def test_search_reads_the_tables_that_parse_writes(output):
    posts = ["--lang", "fr", "--text", "il dort :) Elle mange. Il pleut.", "--text", "", "--text", "oui"]
    verlan("parse", *posts, "-o", output)
    trees = verlan("parse", *posts).stdout
    assert verlan("search", "SENT", output).stdout == verlan("search", "SENT", input=trees).stdout != ""


def test_the_changes_can_be_chosen_and_their_alternatives_listed():
    post = ("normalize", "--lang", "fr", "--text", "bcp de fievre")
    assert verlan(*post, "--changes", "accent").stdout == "bcp de fièvre\n"
    assert verlan(*post, "--min-confidence", "1").stdout == "bcp de fievre\n"
    first = json.loads(verlan(*post, "--alternatives", 1, "--format", "jsonl").stdout)["sentences"][0][
        "tokens"
    ][0]
    assert (first["language"], first["alternatives"][0]["text"]) == ("fr", "bcp")
    header, row, *_ = (line.split(",") for line in verlan(*post, "--rows", "token").stdout.splitlines())
    assert float(row[header.index("confidence")]) == first["confidence"]
    with pytest.raises(VerlanError, match="--alternatives needs --format jsonl"):
        verlan(*post, "--alternatives", 1)
