"""Where punctuation attaches: https://universaldependencies.org/u/dep/punct.html."""

from collections.abc import Iterator, Sequence

from verlan.ud.nodes import Node
from verlan.ud.rules import Rules, apply

_CLOSERS = {"(": ")", "[": "]", "{": "}", '"': '"', "'": "'", "*": "*", "<": ">"}
_LONGEST_CHECKED = 300
"""In words. Where arcs cross, a mark further than this from its head is moved without checking its own."""


def attach_marks(nodes: Sequence[Node], rules: Rules) -> None:
    """Attach each mark to the largest unit that ends before it or starts after it, as the rules choose.

    A pair of brackets or quotes goes to the head of what it encloses. Marks have no dependents by now.
    """
    words = [node for node in nodes if node.rel != "punct"]
    if len(words) == len(nodes):
        return
    ending, starting = _largest_units(words, reverse=True), _largest_units(words, reverse=False)
    seen = 0
    for node in nodes:
        if node.rel != "punct":
            seen += 1
            continue
        node.left = ending[words[seen - 1]] if seen else None
        node.right = starting[words[seen]] if seen < len(words) else None
        if rule := rules.first(node):
            apply(rule, node)
    for opener, closer in _pairs(nodes):
        enclosed = (node for node in nodes[opener.at + 1 : closer.at] if node.rel != "punct")
        tops = [node for node in enclosed if not (node.head and opener.at < node.head.at < closer.at)]
        if tops:
            opener.attach(tops[0], "punct")
            closer.attach(tops[-1], "punct")


def _largest_units(words: Sequence[Node], *, reverse: bool) -> dict[Node, Node]:
    """For each word, its highest ancestor that starts with it, or, in `reverse`, that ends with it."""
    taken: set[Node] = set()
    units = {}
    for word in reversed(words) if reverse else words:
        top = word
        if word not in taken:
            while top.head is not None and top.head not in taken:
                top = top.head
                taken.add(top)
            taken.add(word)
        units[word] = top
    return units


def _pairs(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    opened: list[Node] = []
    for node in nodes:
        if node.rel != "punct":
            continue
        if opened and _CLOSERS[opened[-1].word] == node.word:
            opener = opened.pop()
            if node.at - opener.at <= _LONGEST_CHECKED:
                yield opener, node
        elif node.word in _CLOSERS:
            opened.append(node)


def uncross_marks(nodes: Sequence[Node]) -> None:
    """UD forbids the arc of a mark to cross another. Such a mark goes to the word beside it."""
    if len(nodes) > _LONGEST_CHECKED and not _any_crossing(
        [one.head.at if one.head else -1 for one in nodes]
    ):
        return
    words = [node for node in nodes if node.rel != "punct"]
    marks = [node for node in nodes if node.rel == "punct"] if len(words) < len(nodes) else ()
    for number, node in enumerate(marks):
        if node.head and _is_crossed(nodes, min(node.at, node.head.at), max(node.at, node.head.at)):
            # After another mark it takes that one's head, or their two arcs might cross.
            before = nodes[node.at - 1]
            beside = before.head if node.at and before.rel == "punct" else None
            node.attach(beside or words[max(node.at - number - 1, 0)], "punct")


def _is_crossed(nodes: Sequence[Node], first: int, last: int) -> bool:
    if last - first > _LONGEST_CHECKED:
        return True
    for node in nodes[first + 1 : last]:
        if not (node.head and first <= node.head.at <= last):
            return True
        for child in node.children:
            if not first <= child.at <= last:
                return True
    return False


def _any_crossing(heads: Sequence[int]) -> bool:
    ends = [len(heads)]
    for start, end in sorted([(at, -head) if at < head else (head, -at) for at, head in enumerate(heads)]):
        while ends[-1] <= start:
            ends.pop()
        if -end > ends[-1]:
            return True
        ends.append(-end)
    return False
