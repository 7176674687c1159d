import pytest

import verlan
from verlan.formats.brackets import parse_tree
from verlan.languages import load_language
from verlan.treebank.styles import Styles

STYLES = Styles(load_language("fr"))


@pytest.mark.parametrize(
    ("flat", "nested"),
    [
        (
            "(VPinf-OBJ (P de) (VN (VINF lire)) (NP (PRO ça)))",
            "(PP-OBJ (P de) (VPinf (VN (VINF lire)) (NP (PRO ça))))",
        ),
        ("(VPpart (ADV tout) (P en) (VN (VPR riant)))", "(PP (ADV tout) (P en) (VPpart (VN (VPR riant))))"),
        ("(Ssub (CS si) (VN (CLS tu) (V pars)))", "(Ssub (CS si) (Sint (VN (CLS tu) (V pars))))"),
        (
            "(VPinf (P de) (VN (VINF lire)) (PONCT ,) (COORD (CC et) (VPinf (P de) (VN (VINF rire)))))",
            "(PP (P de) (VPinf (VN (VINF lire))) (PONCT ,)"
            " (COORD (CC et) (PP (P de) (VPinf (VN (VINF rire))))))",
        ),
        (
            "(VPinf (P de) (VN (VINF lire)) (COORD (CC et) (VN (VINF rire))))",
            "(PP (P de) (VPinf (VN (VINF lire)) (COORD (CC et) (VN (VINF rire)))))",
        ),
        ("(Ssub (CS que) (NP (PRO moi)))", "(Ssub (CS que) (NP (PRO moi)))"),
    ],
)
def test_each_style_is_rewritten_as_the_other(flat, nested):
    flat, nested = parse_tree(flat), parse_tree(nested)
    assert STYLES.nested(flat) == STYLES.nested(nested) == nested
    assert STYLES.flat(nested) == STYLES.flat(flat) == flat


@pytest.mark.parametrize("style", ["nested", "flat"])
def test_the_pipeline_follows_the_style_asked_for(style, dictate):
    dictate(tree := "(SENT (VN (CLS-SUJ il) (V refuse)) (PP-OBJ (P de) (VPinf (VN (VINF venir)))))")
    found = verlan.load("fr", style=style)("il refuse de venir").sentences[0].tree
    assert ("(P de) (VPinf (VN" in str(found)) == (style == "nested")
    assert str(found) == str(getattr(STYLES, style)(parse_tree(tree)))
