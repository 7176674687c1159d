"""Subjects and direct objects in dependencies, checked against the function labels of French trees.

No treebank of French posts has dependencies, so this stands in for one. A nominal phrase or a clitic is found
if one of its words has the relation to a verb of its clause's verbal nucleus, or to the word that such a verb
is the copula or the auxiliary of.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from verlan.document import Document
from verlan.evaluate.ruler import squeezed
from verlan.evaluate.scores import Matches
from verlan.tree import Bracket, Tree, split_label

_FUNCTION_OF_RELATION = {"nsubj": "SUJ", "expl:subj": "SUJ", "obj": "OBJ"}
_NOMINAL = ("NP", "CL", "PRO", "NC")


class _Argument(NamedTuple):
    """Places count characters, less white space and the underscores that stand for it in leaves."""

    function: str
    places: range
    verbs: set[int]


def argument_matches(pairs: Iterable[tuple[Tree, Document]]) -> Matches:
    """Each gold tree comes with the analysis of its text."""
    gold = predicted = matched = 0
    for tree, post in pairs:
        wanted, found = list(_of_tree(tree)), list(_of_post(post))
        gold, predicted = gold + len(wanted), predicted + len(found)
        for function, places, verbs in wanted:
            fitting = (one for one in found if one.function == function and one.places.start in places)
            if match := next((one for one in fitting if one.verbs & verbs), None):
                found.remove(match)
                matched += 1
    return Matches(gold, predicted, matched)


def _width(text: str) -> int:
    return len(squeezed(text).replace("_", ""))


def _of_tree(tree: Tree) -> Iterator[_Argument]:
    starts = list(accumulate(map(_width, tree.leaves), initial=0))
    leaves = [Bracket(tag, at, at + 1) for at, tag in enumerate(tree.tags)]
    families = defaultdict[int, list[Bracket]](list)
    for nodes, parents in zip((tree.brackets, leaves), tree.parents(), strict=True):
        for node, parent in zip(nodes, parents, strict=True):
            families[parent].append(node)
    for parent, children in families.items():
        nuclei = [one for one in children if one.label.startswith("VN")]
        if not nuclei and parent >= 0 and tree.brackets[parent].label.startswith("VN"):
            nuclei = [tree.brackets[parent]]
        verbs = {place for _, start, end in nuclei for place in range(starts[start], starts[end])}
        for label, start, end in children if verbs else ():
            category, functions = split_label(label)
            function = "SUJ" if "CLS" in category else functions.partition("-")[0]
            if function in ("SUJ", "OBJ") and (category.startswith(_NOMINAL) or "CLS" in category):
                yield _Argument(function, range(starts[start], starts[end]), verbs)


def _of_post(post: Document) -> Iterator[_Argument]:
    before = list(accumulate(map(_width, post.text), initial=0))
    for words in (sentence.ud_words for sentence in post.sentences):
        for word in words:
            relations = word.deprel, word.deprel.partition(":")[0]
            if function := next(filter(None, map(_FUNCTION_OF_RELATION.get, relations)), None):
                helpers = (one for one in words if one.head == word.head and one.deprel[:3] in ("aux", "cop"))
                verbs = {before[one.start] for one in (words[word.head - 1], *helpers)}
                yield _Argument(function, range(before[word.start], before[word.end]), verbs)
