"""Train the shipped grammars again, on the treebanks and the neural part's parses of raw posts."""

from collections.abc import Iterator
from itertools import accumulate, takewhile
from pathlib import Path
from random import Random

import verlan
from recipes import grammar
from recipes.arguments import parser_for
from recipes.neural import sources
from recipes.neural_data import raw_lines
from verlan.training.examples import raw_requests
from verlan.tree import Tree

WORDS = {
    "fr": {"tweets": 100_000, "chat": 20_000, "reviews": 120_000, "wikipedia-talk": 120_000},
    "en": {"social": 150_000, "sms": 40_000, "irc": 30_000, "edited-wikipedia": 60_000, "reddit": 320_000},
}
"""How much of each corpus is parsed. More would make the grammars larger and slower."""
SURE = 0.8
"""The least confidence of the parses that they learn from."""


def sure_parses(data_dir: Path, lang: str) -> Iterator[Tree]:
    parser = verlan.load(lang, engine="neural")
    for name, words in WORDS[lang].items():
        lines = raw_lines(data_dir, lang, name)
        Random(0).shuffle(lines)
        totals = takewhile(words.__ge__, accumulate(len(line.split()) for line in lines))
        requests = list(raw_requests(lines[: len(list(totals))], parser))
        yield from (one.tree for one in parser.engine.parse(requests) if one.confidence > SURE)


def main() -> None:
    parser = parser_for(__doc__, WORDS)
    parser.add_argument("--checkpoints", type=Path, help="a folder that lets an interrupted run resume")
    options = parser.parse_args()
    for lang in options.languages:
        parses = list(sure_parses(options.data_dir, lang))
        grammar.build(options.data_dir, lang, options.checkpoints, parses, sources(lang))


if __name__ == "__main__":
    main()
