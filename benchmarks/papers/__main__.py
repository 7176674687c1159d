"""Print our counterparts of the French paper's Tables 1, 2, 3, 6 and 7, and of SANCL's Tables 1 to 4.

python -m benchmarks.papers DATA_DIR --work DIR [--only french sancl-fr sancl-en growth] [--plot FILE.png]

Grammars are checkpointed in DIR, so a second run only scores.
"""

from pathlib import Path

from benchmarks.arguments import parser_for
from benchmarks.papers import french, sancl
from benchmarks.papers.variants import Variants

SECTIONS = ("french", "sancl-fr", "sancl-en", "growth")


def main() -> None:
    parser = parser_for(__doc__, tables=SECTIONS)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("--plot", type=Path, help="where to draw accuracy against noisiness")
    options = parser.parse_args()
    if "french" in options.only:
        french.print_tables(options.data_dir, options.plot)
    for lang in ("fr", "en"):
        if f"sancl-{lang}" in options.only:
            sancl.print_tables(Variants(options.data_dir, options.work, lang))
    if "growth" in options.only:
        french.print_growth(Variants(options.data_dir, options.work, "fr"))


main()
