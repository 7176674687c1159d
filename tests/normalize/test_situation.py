import numpy as np
import pytest

from verlan.normalize import situation
from verlan.normalize.situation import (
    ACCENTED,
    CAPITALISED,
    EDGE,
    FOREIGN,
    OPENS,
    SUSPECT,
    UNKNOWN,
    UPPER,
    WORD,
)

FLAGS = {
    "|": EDGE | OPENS,
    ",": 0,
    "w": WORD,
    "C": WORD | CAPITALISED,
    "U": WORD | UPPER,
    "I": WORD | UPPER | CAPITALISED,
    "X": WORD | UPPER | UNKNOWN,
    "s": WORD | SUSPECT,
    "f": WORD | FOREIGN,
    "é": WORD | ACCENTED,
}


@pytest.mark.parametrize(
    ("posts", "name", "values"),
    [
        ("U,UwU", "SHOUTED", [1, 0, 1, 0, 0]),
        ("U,UwU", "ACRONYM", [0, 0, 0, 0, 1]),
        ("IU|XX|U|U", "SHOUTED", [0] * 9),
        ("IIU", "SHOUTED", [1, 1, 1]),
        ("CC", "FIRST_CAPITAL", [1, 0]),
        ("CC", "INNER_CAPITAL", [0, 1]),
        ("sw|w", "NOISE", [0, 0.5, 0, 0]),
        ("fw", "ABROAD", [0, 0.25]),
        ("éw", "ACCENTS", [0, 0.25]),
        ("sww", "FLAWLESS", [5 / 30, 0, 0]),
        ("C,|Cw|w,", "CASUAL", [0, 0, 0.5, 0.5, 0.5, 1, 1, 1]),
    ],
)
def test_a_token_is_seen_within_its_post(posts, name, values):
    flags = np.array([FLAGS[mark] for mark in f"|{posts}|"], dtype=np.int32)
    assert situation.situations(flags)[1:-1, getattr(situation, name)] == pytest.approx(values)
