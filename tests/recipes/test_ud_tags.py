import pytest

from recipes.ud_tags import tagged_tree, usual_compounds
from verlan.formats.conllu import read_conllu
from verlan.tree import Tree

COMPOUNDS = {"parce_qu'": "CS", "lors_du": "P+D"}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "1 Je PRON _ 3 nsubj; 2 me PRON _ 3 obj; 3 lave VERB Mood=Ind 0 root",
            "Je/CLS me/CLR lave/V",
        ),
        (
            "1 Il PRON _ 3 nsubj; 2 nous PRON _ 3 obj; 3 voit VERB Mood=Ind 0 root; 4 chez ADP _ 5 case; "
            "5 elle PRON _ 3 obl",
            "Il/CLS nous/CLO voit/V chez/P elle/PRO",
        ),
        (
            "1 Dors VERB Mood=Imp 0 root; 2 lors ADV _ 1 advmod; 3-4 du _ _ _ _; 3 de ADP _ 5 case; "
            "4 le DET _ 5 det; 5 vol NOUN _ 2 obl",
            "Dors/VIMP lors_du/P+D vol/NC",
        ),
        (
            "1 parce ADV _ 4 mark; 2 qu' SCONJ _ 1 fixed; 3 on PRON _ 4 nsubj; 4 boit VERB Mood=Ind 0 root; "
            "5 de DET _ 7 det; 6 l' DET _ 5 fixed; 7 eau NOUN _ 4 obj",
            "parce_qu'/CS on/CLS boit/V de_l'/DET eau/NC",
        ),
        (
            "1 tous DET _ 4 det; 2 les DET _ 4 det; 3 deux NUM _ 4 nummod; 4 jours NOUN _ 0 root",
            "tous/ADJ les/DET deux/ADJ jours/NC",
        ),
        (
            "1 Quel ADJ _ 0 root; 2 est AUX Mood=Ind 1 cop; 3 -il PRON _ 1 nsubj; 4 ? PUNCT _ 1 punct",
            "Quel/ADJWH est/V -il/CLS ?/PONCT",
        ),
    ],
)
def test_tagged_tree(tmp_path, rows, expected):
    path = tmp_path / "sentence.conllu"
    lines = ["{}\t{}\t_\t{}\t_\t{}\t{}\t{}\t_\t_\n".format(*row.split()) for row in rows.split(";")]
    path.write_text("".join(lines), encoding="utf-8")
    tree = tagged_tree(next(read_conllu(path)), COMPOUNDS)
    assert " ".join(map("/".join, zip(tree.leaves, tree.tags, strict=True))) == expected


def test_a_compound_is_usual_if_it_is_mostly_one_word():
    trees = [Tree(("D'_abord", "de_la"), ("ADV-MOD", "DET")), Tree(("de", "la") * 2, ("P", "DET") * 2)]
    assert usual_compounds(trees) == {"d'abord": "ADV"}
