import random

import pytest

from verlan.errors import InputError
from verlan.evaluate import packed_brackets
from verlan.evaluate.packed import PackedTrees
from verlan.evaluate.stretches import numbered_stretches
from verlan.formats.brackets import parse_entries, stretches

TREES = [
    "(ROOT (S (NP-SBJ (PRP we)) (VP (VBP sleep) (NP (-NONE- *))) (. .)))",
    "( (SENT (NP (NP (NC 10\u00a0000) (PONCT -LRB-)))) )",
    "(S\n  (NP (NN a) )\n\t(VP (VB b)\n  )\n)",
    "(NN alone)",
    "(TOP (UH hi) (X (SYM \\ )))",
]


def unpacked(trees):
    def names(numbers):
        return [trees.names[number] for number in numbers]

    places = (own.tolist() for own in (trees.leaves, trees.starts, trees.ends, trees.cuts))
    return names(trees.tags), names(trees.labels), *places


def read_at_once(lines, wrappers):
    trees, numbers = packed_brackets.read_packed(lines, "a.mrg", wrappers=wrappers)
    return unpacked(trees), numbers


def read_one_by_one(lines, wrappers):
    entries = list(parse_entries(lines, "a.mrg", wrappers=wrappers))
    return unpacked(PackedTrees.of(entry.tree for entry in entries)), [entry.line for entry in entries]


def outcome(read, text, wrappers):
    try:
        return read(text.split("\n"), wrappers)
    except InputError as error:
        return str(error)


@pytest.mark.parametrize("wrappers", [False, True])
def test_usual_files_need_no_step_for_each_node(monkeypatch, wrappers):
    lines = "\n\n".join(TREES).split("\n")
    monkeypatch.delattr(packed_brackets, "parse_entries")
    assert read_at_once(lines, wrappers) == read_one_by_one(lines, wrappers)


def test_any_text_is_read_as_the_reader_of_trees_reads_it():
    rng = random.Random(0)
    for _ in range(1500):
        text = rng.choice(["\n", " ", "\n\n"]).join(rng.choices(TREES, k=rng.randrange(3)))
        for _ in range(rng.randrange(3)):
            at = rng.randint(0, len(text))
            added = rng.choice(["", "(", ")", " ", "\n", "\t", "\u00a0", "x", "\0", "\n# ", "(())", "(ROOT "])
            text = text[:at] + added + text[at + rng.randrange(3) :]
        wrappers = rng.random() < 0.5
        assert outcome(read_at_once, text, wrappers) == outcome(read_one_by_one, text, wrappers), text


def test_parts_join_and_come_apart():
    parts = [PackedTrees.of(entry.tree for entry in parse_entries([text], "a")) for text in TREES[:2]]
    joined = PackedTrees.joined([parts[0], PackedTrees.of([None]), parts[1]])
    assert joined.lengths.tolist() == [4, 0, 2]
    assert [unpacked(joined[0:1]), unpacked(joined[2:3])] == list(map(unpacked, parts))


def test_stretches_that_differ_never_share_a_number():
    rng = random.Random(0)
    words = ["".join(rng.choices("aé\0\udc80", k=rng.randrange(20))) for _ in range(3000)]
    lines = ["(".join(rng.choices(words, k=rng.randrange(30))) for _ in range(1500)]
    distinct, kinds = numbered_stretches(lines)
    listed = distinct.split("\n")
    assert [listed[kind] for kind in kinds] == [one for line in lines for one in stretches(line)]
    assert len(listed) < len(kinds) / 2
