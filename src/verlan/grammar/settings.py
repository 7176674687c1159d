"""The constants of the grammar engine. Those without a source were chosen on dev data."""

from dataclasses import dataclass, replace
from typing import Any, Literal

MOST_CYCLES = 7
"""A symbol may double at each cycle, and a rule's offsets are 16-bit."""


@dataclass(frozen=True, kw_only=True)
class TerminalSettings:
    """How a word's substates and tags are estimated, from its coarsest class to the word itself."""

    levels: tuple[str, ...] = ("shape", "signature", "cluster", "lower")
    """See `WordClasses`. The SANCL paper's lexical bridge is ``("signature", "bridge")``."""
    strength: float = 5.0
    """When estimating substates, the estimate from the coarser level counts as this many occurrences."""
    tag_strength: float = 0.3
    """The same when estimating tags. It is lower, as a single occurrence says more about a word's tag."""
    most_per_word: float = 3.0
    """A word adds at most this many occurrences to its classes, so that the classes reflect rare words, which
    are the ones that rely on them."""
    smoothing: float = 0.05
    """How far a word's distribution over substates is interpolated with that of its tag."""


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """Split-merge training (Petrov et al. 2006)."""

    cycles: int = 4
    grammars: int = 4
    """The size of the product. Its grammars differ by their seed."""
    split_iterations: int = 20
    merge_iterations: int = 8
    noise: float = 0.3
    """The random difference between the halves of a split. The Berkeley Parser uses 1%, and its first twenty
    iterations do little but amplify that."""
    merge_share: float = 0.5
    smoothing: float = 0.03
    """How far a substate's rule probabilities are interpolated with the mean over its symbol's substates."""
    least_count: float = 1e-4
    """Rules expected less often than this in the whole treebank are dropped, which keeps EM fast."""
    unpunctuated_share: float = 0.25
    """The share of training trees whose final punctuation is removed. Posts often have none, and a grammar
    trained on edited text would otherwise never see a sentence end without it."""
    pruning_cycle: int = 2
    """The parser prunes with the first grammar projected back to this cycle."""
    terminals: TerminalSettings = TerminalSettings()

    @classmethod
    def from_dict(cls, settings: dict[str, Any]) -> "TrainingSettings":
        """The inverse of `dataclasses.asdict`, after a trip through a manifest."""
        terminals = settings["terminals"] | {"levels": tuple(settings["terminals"]["levels"])}
        return replace(cls(**settings), terminals=TerminalSettings(**terminals))


@dataclass(frozen=True, kw_only=True)
class ParserSettings:
    """Pruning, and the use made of the tagger."""

    grammars: int | None = None
    """Use only the first few grammars of the product."""
    tags: Literal["soft", "unseen", "all", "none"] = "soft"
    """How the parser uses the tagger. ``soft`` weighs tags by its marginals. ``unseen`` imposes its tag where
    training never saw the word with that tag, as in the SANCL paper. ``all`` imposes every tag, and ``none``
    does without it."""
    tagger_weight: float = 0.65
    lexicon_weight: float = 0.55
    """With soft tags, the powers of the tagger's probability and of the grammar's own."""
    confident_tag: float = 0.6
    """Above this probability, the tagger's tag replaces the tree's if both are of one family."""
    least_tag: float = 3e-3
    """Tags less likely than this, relative to a word's best, are not tried."""
    least_rule: float = 1e-5
    """The grammars of the product leave out the vectors of rule probabilities that are all under this
    share of their rule's largest. No rule is lost, so a sentence that needs a rare one still has a tree."""
    beam: float = 5e-4
    """In a cell, symbols whose prior times inside score is under this share of the whole are dropped."""
    coarse_threshold: float = 4e-5
    projected_threshold: float = 1e-4
    fine_threshold: float = 1e-4
    """The least posterior of an edge after the unsplit grammar, the projected one, and each later one."""
    longest: int = 150
    """Longer sentences are parsed in pieces: time is cubic and memory quadratic in this length."""
