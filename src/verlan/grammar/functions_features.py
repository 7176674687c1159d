"""What the function labeller sees of a node: facts about it, and the templates that conjoin them."""

from enum import IntEnum, auto
from zlib import crc32

import numpy as np

from verlan.clusters import Clusters, fold
from verlan.languages.lexicon import Lexicon


class Fact(IntEnum):
    """The properties of a node, each encoded as one integer. The governor is the parent's head word."""

    NOTHING = 0
    # The head word, its object and its governor have five facts each: those of `word_facts`, then the tag.
    HEAD = auto()
    HEAD_STEM = auto()
    HEAD_CLUSTER = auto()
    HEAD_CLASS = auto()
    HEAD_TAG = auto()
    OBJECT = auto()  # the head of what follows the head: the noun of a PP, the verb of a subordinate clause
    OBJECT_STEM = auto()
    OBJECT_CLUSTER = auto()
    OBJECT_CLASS = auto()
    OBJECT_TAG = auto()
    GOVERNOR = auto()
    GOVERNOR_STEM = auto()
    GOVERNOR_CLUSTER = auto()
    GOVERNOR_CLASS = auto()
    GOVERNOR_TAG = auto()

    CATEGORY = auto()
    CHILDREN = auto()
    LENGTH = auto()
    FIRST_WORD = auto()
    FIRST_TAG = auto()
    SECOND_WORD = auto()
    LAST_WORD = auto()
    WORD_BEFORE = auto()
    WORD_AFTER = auto()
    PLACE = auto()  # how many sisters away from the parent's head, and on which side
    LEFT = auto()
    LEFT_HEAD = auto()
    LEFT_FUNCTION = auto()
    ALL_LEFT = auto()
    RIGHT = auto()
    RIGHT_HEAD = auto()
    ALL_RIGHT = auto()
    SET_RIGHT = auto()  # the categories on the right, whatever their order and number
    FUNCTIONS_SO_FAR = auto()  # of the sisters on the left, and of the clitics in the parent's head
    PARENT = auto()
    PARENT_FUNCTION = auto()
    PARENT_RIGHT = auto()
    PARENT_RIGHT_HEAD = auto()
    HEAD_SISTER_CHILDREN = auto()
    BEFORE_GOVERNOR = auto()
    TWO_BEFORE_GOVERNOR = auto()
    GRANDPARENT = auto()
    GRANDPARENT_HEAD = auto()
    GRANDPARENT_TAG = auto()


_TEMPLATES = """
    category category+parent category+parent+grandparent category+parent+place
    category+parent+parent_function category+children category+children+parent+place
    category+children+first_word category+length+parent+place category+head head_stem category+head_cluster
    category+head_class+parent category+head_tag+parent+place category+head+parent+place
    category+head+parent head_cluster+parent+place category+first_word+parent
    category+first_word+second_word category+first_tag+head_tag+parent category+first_word+head
    category+last_word category+first_word+first_tag+place object object_stem object_cluster head+object
    head+object_cluster head+object_class head+object_tag+parent category+object_class+parent
    category+governor category+governor_stem+place category+governor_cluster+place
    category+governor_class+place governor_stem+place category+governor_tag+parent+place head+governor
    head+governor_stem head+governor_cluster head+governor_class head+governor_tag+place
    head+governor_stem+place first_word+governor_stem head_class+governor_stem+category
    head+governor_stem+object_class category+parent+left+right category+parent+all_left
    category+parent+place+all_right category+all_left+all_right category+left+left_head
    category+right+right_head head+left+right category+left_function+left+parent category+word_before+parent
    category+word_after+parent category+word_before+word_after head+word_before
    category+functions_so_far+place+parent category+functions_so_far+governor_stem head+functions_so_far
    category+parent+head_sister_children+place head+before_governor+governor_tag
    category+before_governor+governor_tag+place category+before_governor+governor_stem
    category+two_before_governor+governor_tag+place category+governor_stem+right
    category+parent+parent_right+head category+parent+parent_right+governor_stem
    category+parent+parent_right_head+head category+governor+grandparent+grandparent_tag
    category+parent+grandparent_head head+parent+grandparent_head category+governor_stem
    category+head+governor_stem head+governor_stem+functions_so_far head+governor_stem+object_tag
    head+governor_tag+head_sister_children head_stem+governor_stem category+head+place+functions_so_far
    category+parent+governor_tag category+parent+left_head category+set_right+functions_so_far+place
    category+governor_stem+set_right
"""
TEMPLATE_WIDTH = 4
TEMPLATES = np.array(
    [
        [
            Fact[name.upper()]
            for name in [*template.split("+"), *["nothing"] * TEMPLATE_WIDTH][:TEMPLATE_WIDTH]
        ]
        for template in _TEMPLATES.split()
    ],
    dtype=np.int32,
)

WORD_FACTS = 4
# Five letters are shared by most forms of a verb; eight bits of a path are about a part of speech or a topic.
_STEM_LETTERS, _CLASS_BITS = 5, 8


def word_facts(word: str, tag: str, lexicon: Lexicon | None, clusters: Clusters | None) -> list[int]:
    """Hashes of a word's spelling, lemma (or stem, with no lexicon), cluster and coarse cluster."""
    folded = fold(word)
    stem = folded[:_STEM_LETTERS] if lexicon is None else lexicon.lemma(folded, tag)
    path = (clusters and clusters.path(word)) or ""
    facts = folded, stem, path, path[:_CLASS_BITS]
    return [crc32(fact.encode(errors="replace")) >> 1 for fact in facts]
