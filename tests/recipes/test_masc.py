from recipes import masc

ORIGINAL = """( (CODE <begin>))

( (S (NP-SBJ-1 (" ") (NN AC$$DC) (POS RSQUOs) (" "))
     (REF (CODE <bracket>) (CD 1) (CODE <$$bracket>))
     (VP (VBZ rocks) (NP (-NONE- *T*-1)))
     (SU /)))

( (INTJ (UH hi)))
"""


def test_a_split_is_cleaned_and_keeps_its_functions(tmp_path):
    folder = tmp_path / "en" / "masc"
    (folder / "original" / "blog").mkdir(parents=True)
    (folder / "original" / "blog" / "a.mrg").write_text(ORIGINAL)
    (folder / "splits.tsv").write_text(
        "file\tsplit\tfirst_tree\tend_tree\nblog/a.mrg\ttrain\t0\t2\nblog/a.mrg\tdev\t2\t3\n"
    )
    assert list(map(str, masc.training_trees(tmp_path))) == [
        "(ROOT (S (NP-SBJ (`` \") (NN AC/DC) (POS 's) ('' \")) (-LRB- [) (CD 1) (-RRB- ]) (VP (VBZ rocks))))"
    ]
    assert [tree.leaves for tree in masc.trees(tmp_path, "dev", ["blog"])] == [("hi",)]
    assert masc.trees(tmp_path, "dev", ["twitter"]) == []
