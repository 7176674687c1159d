"""``verlan search`` over a million parsed posts.

python -m benchmarks.search DATA_DIR [--lang fr] [--distinct 10000] [--posts 1000000] [--parsed FILE]

By default only 10,000 real posts are parsed. Their rows are then written again and again, with new ids, in
the row groups that ``verlan parse`` wrote. No group holds a post twice, and a search keeps no result from one
group to the next, but for what a regular expression said of a word. To measure a real million, give its
Parquet file as ``--parsed``, and one of its columns as ``--by``.

Times are the processor time of whole commands on one core, start-up included.
"""

import csv
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.arguments import LANGUAGES, parser_for
from benchmarks.sets import Rows, posts, table
from benchmarks.timing import VERLAN, cost_of, one_core

_WORDS = {"fr": ("pas", "ne", "beaucoup", "aimer", "de"), "en": ("not", "do", "tomorrow", "love", "of")}


def queries(lang: str, by: str) -> dict[str, list[str]]:
    negation, beside, word, verb, preposition = _WORDS[lang]
    negated = f"{{}} >advmod {{lemma:{negation}}}"
    return {
        "The spellings of a word": [f"{{lemma:{word}}}", "--tally"],
        "A concordance of a verb's objects": [f"{{lemma:{verb}}} >obj {{}}=o", "-n", "o", "--concordance"],
        "A rate of negations, by a column": [
            f"{negated} !> {{lemma:{beside}}}",
            "--out-of",
            negated,
            "--by",
            by,
        ],
        "A feature for 1,000 tokens, by a column": ["{Number:Plur}", "--by", by],
        "Every verb and its object, tallied": ["{upos:VERB}=v >obj {}=o", "-n", "v", "-n", "o", "--tally"],
        "A regular expression on every word": ["{typed:/.*(.)\\1\\1.*/}", "--count"],
        "Phrases headed by a lemma": [f"@VP|VN <<# {{lemma:{verb}}}", "--count"],
        "Phrases with a common preposition": [f"@NP < (PP <# (__ < {preposition}))", "--count"],
        "Phrases, with no word to narrow by": ["NP < (PP << NP) !<< ADJP", "--count"],
    }


def parse(texts: Sequence[str], lang: str, folder: Path) -> Path:
    with (folder / "posts.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ([number, f"source{number % 7}", text] for number, text in enumerate(texts))
        csv.writer(file).writerows([["id", "source", "text"], *rows])
    cost_of([*VERLAN, "parse", file.name, "--lang", lang, "--quiet", "-o", folder / "distinct.parquet"])
    return folder / "distinct.parquet"


def replicate(source: Path, count: int, target: Path) -> Path:
    file, done = pq.ParquetFile(source), 0
    groups = list(map(file.read_row_group, range(file.num_row_groups)))
    with pq.ParquetWriter(target, file.schema_arrow, compression="zstd") as writer:
        while done < count:
            for group in groups:
                if group := group.slice(0, count - done):
                    numbers = pa.array(np.arange(done, done := done + len(group)) + 1)
                    group = group.set_column(0, "row", numbers).set_column(1, "id", numbers.cast(pa.string()))
                    writer.write_table(group)
    return target


def measure(parsed: Path, lang: str, by: str) -> Rows:
    for name, (pattern, *options) in queries(lang, by).items():
        cost = cost_of([*VERLAN, "search", pattern, parsed, *options])
        yield name, cost.processor_seconds, round(cost.megabytes)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--lang", choices=LANGUAGES, default="fr")
    parser.add_argument("--distinct", type=int, default=10_000, help="posts to parse")
    parser.add_argument("--posts", type=int, default=1_000_000, help="posts to search")
    parser.add_argument("--parsed", type=Path, help="a Parquet file to search as it is")
    parser.add_argument("--by", default="source")
    options = parser.parse_args()
    one_core()
    with TemporaryDirectory() as name:
        parsed, folder = options.parsed, Path(name)
        if not parsed:
            distinct = parse(posts(options.data_dir, options.lang, options.distinct), options.lang, folder)
            parsed = replicate(distinct, options.posts, folder / "parsed.parquet")
        title = f"{pq.read_metadata(parsed).num_rows:,} posts, {parsed.stat().st_size / 1e6:,.0f} MB"
        table(["Query", "Processor seconds", "Peak MB"], measure(parsed, options.lang, options.by), title)


if __name__ == "__main__":
    main()
