"""The traces and indices of an imported tree, through edits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.annotate import bracket_records, edit_phrases, edit_words, traces
from verlan.annotate.documents import Projector, draft_of
from verlan.annotate.edit_phrases import select
from verlan.document import Word
from verlan.formats.brackets import parse_tree
from verlan.formats.readers import document_of
from verlan.languages import load_language
from verlan.treebank.clean import clean

# Phrases without traces: 0 S, 1 NP-SBJ, 2 VP, 3 VP, 4 PP, 5 NP.
PASSIVE = (
    "(S (NP-SBJ-1 (DT the) (NN cat)) (VP (VBD was) "
    "(VP (VBN seen) (NP (-NONE- *-1)) (PP (IN by) (NP (PRP us))))))"
)
PROJECTOR = Projector(load_language("en"))


def imported(record):
    tree = clean(parse_tree(record))
    document = document_of(tree)
    (sentence,) = document.sentences
    sentence.words = [Word(leaf, range(at, at + 1)) for at, leaf in enumerate(tree.leaves)]
    sentence.normalized_tree = tree
    return draft_of(document)


def exported(record, draft):
    trees, lost = traces.of_record("brackets", record).restore(PROJECTOR.trees(draft, typed=True))
    return "".join(bracket_records.written_like(record, tree) for tree in trees).strip(), lost


@pytest.mark.parametrize(
    ("edit", "changes", "lost"),
    [
        (lambda d: edit_phrases.relabel(d, select(d, 0, 1, 1), "NX"), {"NP-SBJ-1": "NX-SBJ-1"}, []),
        (lambda d: edit_phrases.attach(d, select(d, 0, 1, 4), 0), {" (PP": ")) (PP", "us))))": "us))"}, []),
        (
            lambda d: edit_phrases.attach(d, select(d, 0, 1), 0),
            {"(NP-SBJ-1 (DT the)": "(DT the) (NP-SBJ-1"},
            [],
        ),
        (
            lambda d: edit_words.cut_tokens(d, select(d, 3, 4), "se en", lambda _: "word"),
            {"(VBN seen)": "(VBN se) (VBN en)"},
            [],
        ),
        (
            lambda d: edit_phrases.delete_phrase(d, select(d, 0, 1, 3)),
            {"(VP (VBN seen) (NP (-NONE- *-1))": "(VBN seen)", "us))": "us)"},
            ["(NP (-NONE- *-1))"],
        ),
        (
            lambda d: edit_phrases.delete_phrase(d, select(d, 0, 1, 1)),
            {"(NP-SBJ-1 (DT the) (NN cat))": "(DT the) (NN cat)", "*-1": "*"},
            ["the index of NP-SBJ-1", "the index of *-1"],
        ),
        (
            lambda d: edit_words.split_sentence(d, 2),
            {"cat)) ": "cat)))\n(S ", "*-1": "*"},
            ["the index of *-1"],
        ),
    ],
)
def test_what_survives_an_edit_is_kept_and_the_rest_is_named(edit, changes, lost):
    expected = PASSIVE
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert exported(PASSIVE, edit(imported(PASSIVE))) == (expected, lost)


NODES = st.recursive(
    st.sampled_from(["(NN a)", "(NN-3 b)", "(-NONE- 0)", "(-NONE- *T*-1)"]),
    lambda nodes: st.builds(
        lambda label, children: f"({label} {' '.join(children)})",
        st.sampled_from(["NP", "NP-SBJ-1", "S=1", "VP-2"]),
        st.lists(nodes, min_size=1, max_size=3),
    ),
    max_leaves=8,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(before=NODES, after=NODES, root=st.sampled_from(["", "TOP", "ROOT"]))
def test_an_unedited_tree_is_rebuilt_exactly(before, after, root):
    record = f"({root} {before} (X-9 (NN c)) {after})"
    assert exported(record, imported(record)) == (record, [])
