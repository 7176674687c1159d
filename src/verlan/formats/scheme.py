"""Which language's labels a treebank uses."""

from collections import Counter
from collections.abc import Iterable

from verlan.languages import built_in_languages, load_language
from verlan.languages.shapes import LabelScheme
from verlan.treebank.clean import TRACE, category


def language_of_tags(tags: Iterable[str]) -> str | None:
    """The built-in language whose ``scheme.toml`` lists three quarters of these tags, if there is one."""
    counts = Counter(map(category, tags))
    del counts[TRACE]
    known = {
        code: sum(counts[tag] for tag in load_language(code).read("scheme", LabelScheme).tags)
        for code in built_in_languages()
    }
    best = max(known, key=known.__getitem__)
    return best if known[best] > 0 and known[best] >= 0.75 * counts.total() else None
