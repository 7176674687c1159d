import csv
from xml.etree import ElementTree

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from verlan.search import Query, rates, reading

NEGATED = "{} >advmod {lemma:pas}"
DROPPED = f"{NEGATED} !>advmod {{lemma:ne}}"


@pytest.mark.parametrize(
    ("pattern", "options", "lines"),
    [
        ("{word:pas}", "--tally", ["3\tpa", "1\tpas"]),
        ("{typed:jsuis;upos!:PRON}", "--show standard --limit 1", ["suis"]),
        ("{lemma:chat;Number:Plur}", "", ["chats"]),
        ("{morphofeatures:{Number:Sing;Mood!:Ind};pos:/N./}", "", ["chat"]),
        ("{Mood:/I/}", "-c --format csv", ["matches", "0", "..."]),
        ("{$}", "--show lemma --show upos --tally", ["2\tlà\tADV", "2\taimer\tVERB"]),
        ("{deprel:obj|nsubj:pass}", "", ["chats", "anne", "chat"]),
        ("{lemma:aimer} >/nsubj.*/ {}=s >obj {}=o", "-n s -n o --subtree --limit 1", ["@zoe\tles chats"]),
        ("{lemma:chat} ?>nmod {}=of", "-n of --subtree --show standard", ["", "de le Mans"]),
        ("{lemma:aimer}", "--subtree --limit 1", ["@zoe n'aime pas les chats."]),
        ("{ner:PER}", "", ["anne", "roy"]),
        ("{entity:PER|LOC}", "--show standard", ["Anne Roy", "Mans"]),
        ("{} >/nsubj.*/ {entity:PER}=who", "-n who", ["anne roy"]),
        ('{word:":)"}', "-c", ["2"]),
        ("NP-OBJ <<# {lemma:chat}", "-w", ["les chats", "le chat du Mans"]),
        ("NP <<# {entity:LOC}", "", ["(NP (NPP Mans))"]),
        ("__ < {lemma:être}", "--tally", ["2\t(CLS+V jsuis)"]),
        ("__ < {lemma:être}", "--tally --standard", ["2\t(V suis)"]),
        ("CLS-SUJ", "--standard -w --show typed --show lemma --tally", ["2\tje\tjsuis\tmoi"]),
        ("@NP <# NC=head", "-n head --show lemma --tally", ["2\tchat"]),
        ("VN < ADV", "-w", ["n'aime"]),
        (r"/^:\)$/", "--limit 1", ["(I :-RRB-)"]),
    ],
)
@pytest.mark.parametrize("file", ["posts.parquet", "posts.csv", "posts.jsonl"])
def test_what_is_found_and_shown(search, pattern, options, lines, file):
    found = search(pattern, *options.split(), file=file)
    assert [("..." if line.startswith("verlan: no match") else line) for line in found] == lines


@pytest.mark.parametrize("format", ["parquet", "csv", "xlsx", "jsonl", "conllu"])
def test_a_rate_by_a_column(search, format):
    assert search(DROPPED, "--out-of", NEGATED, "--by", "source", file=f"posts.{format}") == [
        "source  posts  matches  out_of  percent",
        "forum       1        0       1     0.00",
        "sms         2        3       3   100.00",
    ]


def test_rates_for_tokens_periods_and_several_columns(search):
    assert search("{lemma:le}", "--by", "date:month", "--by", "language", "--format", "csv") == [
        "date:month,language,posts,matches,tokens,per_1000_tokens",
        "2031-01,fr,1,0,4,0.0",
        "2031-02,fr,1,1,7,142.86",
        "2031-03,fr,1,2,12,166.67",
    ]
    assert search("{word:pas}", "--tally", "--by", "source", "--format", "lines") == [
        "forum\t1\tpas",
        "sms\t3\tpa",
    ]


def test_the_tokens_of_a_treebank_are_its_leaves(search):
    trees = "(S (A a) (B \\ ))\n(S (A -RRB-) (B b) (B c))\n"
    assert search("A", "--by", "file", "--format", "lines", file="-", input=trees) == [
        "<stdin>\t2\t2\t5\t400.00"
    ]


@pytest.mark.parametrize("file", ["posts.parquet", "posts.csv", "posts.jsonl"])
def test_a_concordance_stays_in_its_post_and_has_its_columns(search, file):
    found = search("{lemma:aimer} >obj {}=o", "--concordance", "--context", 3, "--format", "csv", file=file)
    assert found == [
        "row,id,source,date,left,match,right",
        "3,p3,forum,2031-02-09 10:00,'@zoe n',aime,pas les chats",
        "5,p5,sms,2031-03-09 10:00,:) anne roy,aime,pa le chat",
    ]
    assert search(
        "@NP <# NC", "--concordance", "--keep", "id", "--show", "lemma", "--context", 1, file=file
    ) == [
        "id  left  match            right  lemma",
        "p3   pas  les chats        .      le chat",
        "p5    pa  le chat du Mans         le chat de le Mans",
    ]


def test_results_do_not_depend_on_batches(search, monkeypatch):
    for size in (10_000, 1):
        monkeypatch.setattr(reading, "_PARQUET_ROWS", size)
        monkeypatch.setattr(reading, "_BATCH_CHARACTERS", size)
        for file in ("posts.parquet", "posts.jsonl"):
            found = search("{lemma:chat}", file, "--where", file=file)
            assert found == [f"{file}:2\tchats", f"{file}:4\tchat"] * 2
            assert list(rates(Query(DROPPED, file), out_of=NEGATED).rows) == [[3, 3, 4, 75.0]]


def test_a_folder_of_partitions_with_typed_columns(search, folder, tmp_path):
    table = pq.read_table(folder / "posts.parquet").append_column("likes", pa.array([10, 1, 9, 1, None]))
    pq.write_to_dataset(table, tmp_path, partition_cols=["source"])
    found = search("{lemma:chat}", "--by", "source", "--by", "likes", "--format", "csv", file=tmp_path)
    assert [line.split(",")[:4] for line in found[1:]] == [
        ["forum", "9", "1", "1"],
        ["sms", "10", "1", "0"],
        ["sms", "", "1", "1"],
    ]


@pytest.mark.parametrize(
    ("pattern", "note"),
    [
        ("{lemma:chats}", "column 8: no word's lemma is chats; the closest are chat,"),
        ("{upos:verb}", "no word's upos is verb; the closest are VERB,"),
        ("{} >subj {}", "column 5: no word's deprel is subj; the closest are nsubj,"),
        ("{Tense:Past}", "the first posts have no Tense at all"),
        ("NP-SUJET", "the closest are NP-SUJ,"),
        ("@zoe", 'for the mention, write "@zoe"'),
        (
            "{lemma:chat} > {lemma:aimer}",
            "every value that the pattern requires occurs, but never in this shape",
        ),
        ("{lemma:être} > {lemma:aimer}", "every value that the pattern requires occurs"),
    ],
)
def test_a_search_that_finds_nothing_says_why(search, pattern, note):
    (line,) = search(pattern)
    assert line.startswith("verlan: no match: ") and note in line


def test_a_label_that_always_has_a_function(search):
    (line,) = search("NP", file="-", input="(S (NP-SUJ (N a)))")
    assert line.endswith("the label NP occurs only with a function; @NP is NP with any")
    assert search("NP", file="-", input="") == ["verlan: no match: the input has no analysed sentence"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("@VN-SUJ", "@VN-SUJ cannot match; write VN-SUJ for that label, or @VN for any function"),
        ("{} --by sourc", "no column is named 'sourc'; there are 'row', 'text', 'id', 'source'"),
        ("{} --by source:month", "source:month needs dates that start like 2031-12-25, not 'sms'"),
        ("{} --show brackets", "brackets: not something to show"),
        ("{} --concordance --tally", "--concordance goes with none of"),
        ("{} --concordance --context 5000", "from 0 to 1,000 tokens"),
        ("{} --by source -w", "add --tally"),
        ("{} -o out.xlsx", "xlsx: not a format of search results"),
        ("{} -o posts.parquet --format csv", "would overwrite an input"),
        ("{} --plot out.gif", "ends in one of .png, .svg, .pdf"),
        ("{} --plot out.svg -o out.svg", "the plot would overwrite the output"),
    ],
)
def test_refusals(search, arguments, message):
    assert message in search(*arguments.split())


def test_a_missing_layer_is_named(search, write, analysed_posts, tmp_path):
    file = write(tmp_path / "a.parquet", analysed_posts, ("tokenize", "normalize", "tags", "trees"))
    assert search("@NP", "-c", file=file) == ["5"]
    assert "needs the column heads" in search("{}", file=file)
    assert "post 1 has no dependencies" in search("{}", file="-", input="(S (N a))")


@pytest.mark.parametrize(
    ("column", "cell", "message"),
    [
        ("heads", "4 4 4 0 6", "the column heads does not fit the others, in rows 1 to 1"),
        ("heads", "4 4 4 0 x", "the column heads does not fit"),
        ("ud_lemmas", "moi être", "the column ud_lemmas does not fit"),
        ("ud_tokens", "0 0 1 2 3-4", "the column ud_tokens does not fit"),
        ("tree", "(ROOT (SENT (I a)", "row 1:1:1: the tree lacks 2 closing"),
    ],
)
def test_a_damaged_table(search, folder, tmp_path, column, cell, message):
    columns = pq.read_table(folder / "posts.parquet").slice(0, 1).to_pydict()
    pq.write_table(pa.table(columns | {column: [cell]}), tmp_path / "a.parquet")
    pattern = "I" if column == "tree" else "{lemma:être} < {}"
    assert message in search(pattern, file=tmp_path / "a.parquet")


def test_a_table_of_trees_in_any_layout(search, tmp_path):
    (tmp_path / "a.csv").write_bytes(b'id,tree\n1,"( (S  (NP(N tea))))\r\n(NP (N milk)) \r\n"\n2,\n')
    assert search("NP", file=tmp_path / "a.csv") == ["(NP (N tea))", "(NP (N milk))"]


def test_the_text_of_columns_stays_text(search, write, analysed_posts, tmp_path):
    name, value = "a\"; drop table x; --'", "=1+1 $\\frac$ <b>"
    file = write(tmp_path / "a.parquet", [(analysed_posts[0][0], {name: value})])
    assert search("{}", "--by", name, "-o", tmp_path / "a.csv", "--plot", tmp_path / "a.svg", file=file) == []
    with (tmp_path / "a.csv").open(encoding="utf-8") as table:
        assert [row[0] for row in csv.reader(table)] == [name, f"'{value}"]
    assert {value, "1250"} <= set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "a.parquet", "a.svg"]


def test_plots_of_a_tally_and_through_time(search, tmp_path):
    search("{word:pas}", "--tally", "--plot", tmp_path / "a.svg")
    assert {"pa", "pas", "count"} <= set(ElementTree.parse(tmp_path / "a.svg").getroot().itertext())
    search("{word:pas}", "--by", "date:month", "--plot", tmp_path / "b.svg")
    assert {"Feb", "per 1000 tokens"} <= set(ElementTree.parse(tmp_path / "b.svg").getroot().itertext())
