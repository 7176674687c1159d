"""Valid files, damaged at random: each gives a result that reads back, or an error of one line."""

import contextlib
import gzip
import random
import re

import pytest

from verlan.clusters import Clusters
from verlan.errors import InputError
from verlan.evaluate.conventions import Conventions
from verlan.evaluate.files import EvaluationSettings, score_files
from verlan.formats import read_documents, read_treebank
from verlan.formats.convert import ConversionSettings, convert
from verlan.formats.detect import READABLE
from verlan.formats.output import open_output
from verlan.formats.writers import WRITERS
from verlan.search import Query
from verlan.treebank.search import Pattern

ROUNDS = 40

SAMPLES = {
    ".mrg": "( (S (NP-SBJ-1 (-NONE- *)) (VP (VB go)\n  (PP (IN to) (NP (NN bed)))) (. .)))\n"
    "(ROOT (SENT (VN (CLS+V c)) (P+D du) (I :-RRB-)))\n",
    ".tagged": "c/CLS+V du/P+D and/or/CC\n7\tit/PRP 's/VBZ\n",
    ".conllu": "# text = du x\n1-2\tdu\t_\t_\t_\t_\t_\t_\t_\t_\n1\tde\tde\tADP\tP\t_\t3\tcase\t_\t_\n"
    "2\tle\tle\tDET\tDET\t_\t3\tdet\t_\t_\n3\tx\tx\tNOUN\tNC\t_\t0\troot\t_\tSpaceAfter=No\n\n",
    ".iob2": "# text = l'Élysée dort\nl'\tO\nÉlysée\tB-LOC\ndort\tO\n\nAnne\tB-PER\nRoy\tI-PER\n",
    ".norm": "u\tyou\nno\tnobody\nbody\t\n\nim\ti am\n",
    ".posts": "# genre: forum\n{c t=c'était} du {bi1=bien}\n"
    "(SENT (VN (CLS-SUJ c') (V était)) (P+D du) (NC bien))\n",
    ".jsonl": '{"text": "jé b", "normalized": "j\'ai b", "sentences": [{"tokens": ['
    '{"text": "jé", "start": 0, "end": 2, "tag": "CLS+V", "norm": "j\'ai", "change": "x", "confidence": 1}, '
    '{"text": "b", "start": 3, "end": 4, "tag": "NC"}], "words": ['
    '{"text": "j\'", "tokens": [0], "tag": "CLS"}, {"text": "ai", "tokens": [0], "tag": "V", "lemma": "a"}, '
    '{"text": "b", "tokens": [1], "tag": "NC"}], "tree": "(SENT (CLS+V jé) (NC b))", '
    '"normalized_tree": "(SENT (VN (CLS j) (V ai)) (NC b))", "confidence": 0.5}]}\n',
}
ODDITIES = [
    *"()[]{}/_=+-#*\\\"'01 \t\n\r\x00\x0b\x85\xa0\u2028\ufeff\u0301İ🦊",
    *[
        "",
        "\n\n",
        "()",
        "ROOT",
        "-NONE-",
        "-LRB-",
        "-1",
        "1-2",
        "1.1",
        "9" * 30,
        "null",
        "true",
        "NaN",
        "1e999",
    ],
    *["\\ud83d", "\\n", "\\t", "[]", "{}", '""', "\udcff"],
]


def mutations(text):
    """The text with a few of its words and signs replaced, doubled, swapped or cut off."""
    chance = random.Random(0)
    for _ in range(ROUNDS):
        pieces = re.findall(r"\w+|\W", text)
        for _ in range(chance.choice((1, 1, 2, 3))):
            at = chance.randrange(len(pieces))
            odd, other = chance.choice(ODDITIES), chance.choice(pieces)
            pieces[at] = chance.choice((odd, odd, pieces[at] + odd, other, pieces[at] * 2, ""))
        yield "".join(pieces[: chance.randrange(len(pieces) * 20)]).encode(errors="surrogateescape")


@contextlib.contextmanager
def clear_error_allowed(content):
    try:
        yield
    except InputError as error:
        assert "\n" not in str(error), content
    except Exception as error:
        error.add_note(repr(content))
        raise


@pytest.mark.parametrize("suffix", SAMPLES)
def test_damaged_treebanks(suffix, tmp_path):
    gold, output = tmp_path / f"gold{suffix}", tmp_path / "output"
    gold.write_text(SAMPLES[suffix], encoding="utf-8")
    pattern, settings = Pattern("__ <<# __=head"), EvaluationSettings(functions=True, language="fr")
    read_back = 0
    for number, content in enumerate(mutations(SAMPLES[suffix])):
        path = tmp_path / ("unnamed" if number % 4 == 0 else f"damaged{suffix}")
        path.write_bytes(content)
        for format in WRITERS:
            written = None
            with clear_error_allowed(content):
                written = "".join(convert([path], format, ConversionSettings(language="fr")))
            if written and format in READABLE:
                output.write_bytes(written.encode(errors="backslashreplace"))
                try:
                    list(read_documents(output, format=format))
                except InputError as error:
                    pytest.fail(f"{format}: {error}\n{content!r}\n{written!r}")
                read_back += 1
        with clear_error_allowed(content):
            assert all(str(match.phrase) for tree in read_treebank(path) for match in pattern.matches(tree))
        for one, other in ((gold, path), (path, gold)):
            with clear_error_allowed(content):
                assert 0 <= score_files([one], other, settings).total.get("f1", 0) <= 100
    assert read_back


@pytest.mark.parametrize(
    ("read", "sample"),
    [
        (Clusters.read, "0\tle\t12\n10\tchat\t3\n11\tété\t1\n"),
        (Conventions.read, "# x\nLABELED 1\nCUTOFF_LEN 40\nDELETE_LABEL TOP\nEQ_LABEL ADVP PRT\n"),
    ],
)
def test_damaged_cluster_and_parameter_files(read, sample, tmp_path):
    for content in mutations(sample):
        (tmp_path / "file").write_bytes(content)
        with clear_error_allowed(content):
            assert read(tmp_path / "file")


def test_damaged_patterns(tmp_path):
    (tmp_path / "a.mrg").write_text(SAMPLES[".mrg"])
    trees = list(read_treebank(tmp_path / "a.mrg"))
    for content in mutations('@VP|S=a [<<# (/^(?i:v)[A-Z]{1,2}/=b !$+ ".") | ?<-2 __=b] .. "." >> ROOT'):
        with clear_error_allowed(content):
            pattern = Pattern(content.decode(errors="surrogateescape"))
            assert all(
                set(one.named) <= set(pattern.names) for tree in trees for one in pattern.matches(tree)
            )


@pytest.mark.parametrize(
    "pattern",
    [
        '{lemma:/^x|y$/;upos!:DET}=a >/ca.e/ {word:"de"}=b ?>det {} [>> {Gender:Fem} | !<-- {$}]',
        "{morphofeatures:{Number:Sing;Mood!:Ind};pos:/N./} >obl:mod|case ({typed:du} . {}=c)",
    ],
)
def test_damaged_patterns_over_words(pattern, tmp_path):
    (tmp_path / "a.conllu").write_text(SAMPLES[".conllu"])
    assert Query(pattern, [tmp_path / "a.conllu"]).count() <= 1
    for content in mutations(pattern):
        with clear_error_allowed(content):
            assert Query(content.decode(errors="surrogateescape"), [tmp_path / "a.conllu"]).count() <= 9


def test_a_compressed_file_cut_or_altered_anywhere(tmp_path):
    whole, path = gzip.compress(SAMPLES[".mrg"].encode(), mtime=0), tmp_path / "a.mrg.gz"
    for at in range(1, len(whole)):
        path.write_bytes(whole[:at])
        with pytest.raises(InputError, match="damaged"):
            list(read_treebank(path))
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with clear_error_allowed(at):
            assert len(list(read_treebank(path))) == 2


@pytest.mark.parametrize(
    ("name", "content", "format", "expected"),
    [
        ("a.posts", "{jdors=je dors}\n(SENT (CLS-SUJ je) (V dors))", "tagged", "je/CLS dors/V\n"),
        ("a.mrg", "(S (A \xa0) (B b))", "tagged", "_/A b/B\n"),
        ("a.mrg", "(S (A \xa0) (B b))", "brackets", "(ROOT (S (A _) (B b)))\n"),
        ("a.tagged", "(/( a/A\xa0B", "brackets", "(ROOT (-LRB- -LRB-) (A_B a))\n"),
    ],
)
def test_odd_files_convert_to_something_that_reads_back(name, content, format, expected, tmp_path):
    (tmp_path / name).write_text(content, encoding="utf-8")
    assert "".join(convert([tmp_path / name], format, ConversionSettings())) == expected


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("/a{99999999}/", "limit of 100,000 times"),
        ("/((a{999}){999}){999}/", "limit of 100,000 times"),
        ("/(?au)a/", "bad regular expression"),
    ],
)
def test_regular_expressions_that_cannot_be_compiled(pattern, cause):
    with pytest.raises(InputError, match=cause):
        Pattern(pattern)


def test_limits_of_blocks_and_of_alignment(tmp_path, monkeypatch):
    monkeypatch.setattr("verlan.formats.files.MAX_BLOCK_LINES", 2)
    monkeypatch.setattr("verlan.evaluate.spans.MAX_ALIGNED_LEAVES", 1)
    for name, content in {
        "a.norm": "\n" + "a\tb\n" * 3,
        "a.tagged": "a/A b/B",
        "b.tagged": "a/A c/B",
    }.items():
        (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=r"a\.norm:2: no blank line comes within the limit of 2 lines"):
        list(read_documents(tmp_path / "a.norm"))
    with pytest.raises(InputError, match="limit of 1 leaves"):
        score_files([tmp_path / "a.tagged"], tmp_path / "b.tagged", EvaluationSettings())


def test_half_a_surrogate_pair_is_written_as_its_escape(tmp_path):
    with open_output(tmp_path / "a.txt", inputs=[]) as output:
        output.write("a\ud83d")
    assert (tmp_path / "a.txt").read_text() == "a\\ud83d"


def test_white_space_in_a_relation_converts_to_something_that_reads_back(tmp_path):
    (tmp_path / "a.conllu").write_text(SAMPLES[".conllu"].replace("case", "obl mod"))
    (tmp_path / "a.jsonl").write_text(
        "".join(convert([tmp_path / "a.conllu"], "jsonl", ConversionSettings()))
    )
    assert next(read_documents(tmp_path / "a.jsonl")).sentences[0].ud_words[0].deprel == "obl_mod"
