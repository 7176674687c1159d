"""Tags and trees over standard words, put back on the tokens as typed (Seddah et al. 2012, section 4.2)."""

from collections.abc import Sequence
from itertools import accumulate

from verlan.document import Link, Sentence
from verlan.projection.rules import ProjectionRules
from verlan.tree import Bracket, Tree, join_label, shared_bracket, split_label


def token_tags(
    sentence: Sentence, tags: Sequence[str], rules: ProjectionRules, links: Sequence[Link] | None = None
) -> list[str]:
    """The tag of each token, given those of the words, and the sentence's `uneven_links` if they are known.

    A contraction gets the tags of its words, joined by ``+``. Of a word typed as several tokens, the last
    token gets the word's tag and the others the language's `piece_tag`.
    """
    projected: list[str] = []
    done = 0
    for tokens, words in uneven_links(sentence) if links is None else links:
        projected += tags[done : words.start]
        for token in sentence.tokens[tokens.start : tokens.stop - 1]:
            affix = token.text.lower() in rules.affixes
            projected.append((affix and rules.affix_tag) or rules.piece_tag)
        own, done = tags[words.start : words.stop], words.stop
        projected.append(own[0] if len(own) == 1 else "+".join(split_label(tag)[0] for tag in own))
    return [*projected, *tags[done:]]


def token_tree(sentence: Sentence, tree: Tree, rules: ProjectionRules) -> Tree:
    """The tree over the words, redrawn over the tokens.

    A contraction takes the place of one of its words, the anchor: its verb, or else its last word. Its other
    words are removed, with any phrase left empty. So the result is a tree even when the words were in
    different phrases.
    """
    leaves = tuple([token.text for token in sentence.tokens])
    return Tree(leaves, *_redrawn(sentence, tree, rules, uneven_links(sentence)))


def placed_trees(
    sentence: Sentence, tree: Tree, rules: ProjectionRules, links: Sequence[Link], language: str
) -> tuple[Tree, Tree]:
    """The `token_tree` and the tree over the words, each with the characters under its leaves."""
    tokens = sentence.tokens
    of_tokens = of_words = tuple([(token.start, token.end) for token in tokens])
    if links:
        runs = [word.tokens for word in sentence.words]
        of_words = tuple([(tokens[run.start].start, tokens[run.stop - 1].end) for run in runs])
    leaves = tuple([token.text for token in tokens])
    return (
        Tree(leaves, *_redrawn(sentence, tree, rules, links), of_tokens, language),
        Tree(tree.leaves, tree.tags, tree.brackets, of_words, language),
    )


def _redrawn(
    sentence: Sentence, tree: Tree, rules: ProjectionRules, links: Sequence[Link]
) -> tuple[tuple[str, ...], tuple[Bracket, ...]]:
    """The tags and the brackets of `token_tree`."""
    if not links:
        return tree.tags, tree.brackets
    widths, brackets = [1] * len(tree), list(tree.brackets)
    tags, (_, of_words) = token_tags(sentence, tree.tags, rules, links), tree.parents()
    for link in links:
        widths[link.words.start : link.words.stop] = [0] * len(link.words)
        anchor = _anchor(link, tree.tags, rules)
        widths[anchor] = len(link.tokens)
        if len(link.words) == 1:
            continue
        # The functions of contracted clitics move to their host phrase: (VN-SUJ-OBJ (CLS+CLO jte) …).
        # Without such a phrase, they stay on the tag.
        home = of_words[anchor]
        function = "-".join(filter(None, (split_label(tree.tags[word])[1] for word in link.words)))
        if home >= 0 and split_label(brackets[home].label)[0] in rules.clitic_hosts:
            brackets[home] = brackets[home]._replace(label=join_label(brackets[home].label, function))
        else:
            tags[link.tokens[-1]] = join_label(tags[link.tokens[-1]], function)
    places = list(accumulate(widths, initial=0))
    moved = [shared_bracket(label, places[start], places[end]) for label, start, end in brackets]
    return tuple(tags), tuple([bracket for bracket in moved if bracket.start < bracket.end])


def uneven_links(sentence: Sentence) -> list[Link]:
    """The links that are not of one token to one word. Most sentences have none."""
    starts = [word.tokens.start for word in sentence.words]
    if starts == list(range(len(sentence.tokens))):
        return []
    links, first = [], 0
    for end, following in enumerate([*starts[1:], len(sentence.tokens)], 1):
        if following > starts[first]:
            if end - first > 1 or following - starts[first] > 1:
                links.append(Link(range(starts[first], following), range(first, end)))
            first = end
    return links


def _anchor(link: Link, tags: Sequence[str], rules: ProjectionRules) -> int:
    verbs = (word for word in link.words if split_label(tags[word])[0] in rules.anchors)
    return next(verbs, link.words[-1])
