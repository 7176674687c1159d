import csv

import pytest

from recipes import masc
from recipes.sources import PROJECT
from verlan.errors import InputError

ORIGINAL = """( (CODE <begin>))

( (S (NP-SBJ-1 (" ") (NN AC$$DC) (POS RSQUOs) (" "))
     (REF (CODE <bracket>) (CD 1) (CODE <$$bracket>))
     (VP (VBZ rocks) (NP (-NONE- *T*-1)))
     (SU /)))

( (INTJ (UH hi)))
"""


def test_a_split_is_cleaned_and_keeps_its_functions(tmp_path):
    (tmp_path / "blog").mkdir()
    (tmp_path / "blog" / "a.mrg").write_text(ORIGINAL)
    splits = tmp_path / "splits.tsv"
    splits.write_text("file\tsplit\tfirst_tree\tend_tree\nblog/a.mrg\ttrain\t0\t2\nblog/a.mrg\tdev\t2\t3\n")
    assert list(map(str, masc.read_split(splits, tmp_path, "train"))) == [
        "(ROOT (S (NP-SBJ (`` \") (NN AC/DC) (POS 's) ('' \")) (-LRB- [) (CD 1) (-RRB- ]) (VP (VBZ rocks))))"
    ]
    assert [tree.leaves for tree in masc.read_split(splits, tmp_path, "dev", ["blog"])] == [("hi",)]
    assert masc.read_split(splits, tmp_path, "dev", ["twitter"]) == []


def test_a_file_of_the_list_that_is_missing_is_named_with_its_address(tmp_path):
    with pytest.raises(InputError, match=r"original/blog/.*\.mrg: missing; get it from https://.*/oanc/masc"):
        masc.trees(tmp_path, "train")


def test_no_tree_is_in_two_splits():
    with (PROJECT / "recipes" / "masc_splits.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    trees = [(row["file"], n) for row in rows for n in range(int(row["first_tree"]), int(row["end_tree"]))]
    assert len(trees) == len(set(trees)) > 30_000
    assert {row["split"] for row in rows} == {"train", "dev", "test"}
