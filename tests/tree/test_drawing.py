from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.formats.brackets import parse_tree
from verlan.formats.svg import draw
from verlan.tree import Bracket, Tree, preorder

TREE = parse_tree("(SENT (VN (CLS-SUJ je) (V dors)) (NP-MOD (DET la) (NC nuit)))")


def groups(svg, kind):
    return [g for g in ElementTree.fromstring(svg) if g.get("class", "").split()[0] == kind]


def text_of(group):
    return "".join(group.find("{*}text").itertext())


def box_of(group):
    x, y, width, height = (int(group.find("{*}rect").get(name)) for name in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


@st.composite
def trees(draw):
    leaves = draw(st.lists(st.text(min_size=1, max_size=40), min_size=1, max_size=10))
    labels, ends = (
        st.sampled_from(["S", "NP-SUJ", "A_VERY_LONG_LABEL-WITH_A_FUNCTION"]),
        range(len(leaves) + 1),
    )
    brackets = []
    for pair in draw(st.lists(st.sets(st.sampled_from(ends), min_size=2, max_size=2), max_size=12)):
        start, end = sorted(pair)
        if not any(start < b.start < end < b.end or b.start < start < b.end < end for b in brackets):
            brackets.append(Bracket(draw(labels), start, end))
    return Tree(tuple(leaves), ("N",) * len(leaves), preorder(brackets))


def test_nodes_carry_their_index_leaves_and_characters():
    svg = draw(replace(TREE, offsets=((0, 2), (3, 7), (8, 10), (11, 15))))
    names = ("data-node", "data-start", "data-end", "data-from", "data-to")
    assert [(text_of(g), *map(g.get, names)) for g in groups(svg, "phrase")] == [
        ("SENT", "0", "0", "4", "0", "15"),
        ("VN", "1", "0", "2", "0", "7"),
        ("NP-MOD", "2", "2", "4", "8", "15"),
    ]
    for kind, texts in (("leaf", TREE.leaves), ("tag", TREE.tags)):
        assert [(int(g.get("data-leaf")), text_of(g)) for g in groups(svg, kind)] == list(enumerate(texts))
    assert "data-from" not in draw(TREE)


@pytest.mark.parametrize(
    "text", ["<script>x</script>", '"><a b="', "&amp;", "]]>", "👨‍👩‍👧‍👦", "東京", "שלום"]
)
def test_every_text_stays_text(text):
    tree = Tree((text,), (text,), (Bracket(text, 0, 1),))
    svg = draw(tree, glosses=[text], node_classes={0: text}, leaf_classes={0: text})
    root = ElementTree.fromstring(svg)
    assert {node.tag.partition("}")[2] for node in root.iter()} <= {
        "svg",
        "g",
        "rect",
        "path",
        "text",
        "tspan",
    }
    assert ["".join(node.itertext()) for node in root.findall(".//{*}text")] == [text] * 4
    assert groups(svg, "phrase")[0].get("class") == f"phrase {text}"


def test_characters_that_xml_forbids_are_replaced():
    svg = draw(Tree(("a\x00\ud83d\uffff",), ("N",)))
    assert text_of(groups(svg.encode(), "leaf")[0]) == "a���"


def test_a_long_leaf_is_cut_between_graphemes_and_kept_as_a_title():
    (leaf,) = groups(draw(Tree(("🇫🇷" * 50,), ("N",))), "leaf")
    assert (text_of(leaf), leaf.find("{*}title").text) == ("🇫🇷" * 27 + "…", "🇫🇷" * 50)


def test_emoji_and_wide_characters_get_room_by_what_is_seen():
    boxes = map(box_of, groups(draw(Tree(("aa", "東京", "😀", "👨‍👩‍👧‍👦"), ("N",) * 4)), "leaf"))
    latin, wide, face, family = (right - left for left, _, right, _ in boxes)
    assert wide > latin and face == family


@pytest.mark.parametrize(
    ("brackets", "roots"), [("(S (A a) (B b))", 0), ("(ROOT (S (A a)) (B b))", 1), ("(ROOT (A a) (B b))", 0)]
)
def test_the_root_is_drawn_only_to_join_phrases(brackets, roots):
    assert len(groups(draw(parse_tree(brackets)), "root")) == roots


@settings(derandomize=True, max_examples=60, deadline=None)
@given(trees())
def test_boxes_are_inside_the_drawing_apart_and_under_their_parents(tree):
    svg = draw(tree)
    root = ElementTree.fromstring(svg)
    boxes = [box_of(g) for kind in ("phrase", "root", "tag", "leaf") for g in groups(svg, kind)]
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= int(root.get("width")) and 0 <= top < bottom <= int(root.get("height"))
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    for child, parent in enumerate(tree.parents()[0]):
        assert parent < 0 or boxes[parent][3] < boxes[child][1]


def test_depth_and_emptiness_are_no_obstacle():
    deep = Tree(("a",) * 1500, ("N",) * 1500, tuple(Bracket("S", start, 1500) for start in range(1500)))
    assert len(groups(draw(deep), "phrase")) == 1500
    assert groups(draw(Tree((), ())), "leaf") == []


def test_a_notebook_shows_the_drawing():
    assert TREE._repr_svg_() == draw(TREE)
