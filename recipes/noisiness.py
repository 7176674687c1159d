"""The edited text that the shipped models measure noisiness against.

python -m recipes.noisiness DATA_DIR [--lang fr]
"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from recipes import masc
from recipes.arguments import parser_for
from recipes.sources import credit
from verlan.formats.brackets import read_trees
from verlan.noisiness import PART, NoisinessSettings, Reference
from verlan.store import Model

_EDITED_GENRES = [
    "essays", "fiction", "govt-docs", "journal", "letters-philanthropic-fundraising", "newspaper-nyt",
    "newspaper-unknown", "non-fiction", "technical", "travel-guides", "court-transcript", "debate-transcript",
]  # fmt: skip


def french_texts(data_dir: Path) -> Iterator[str]:
    return (" ".join(tree.leaves) for tree in read_trees(data_dir / "fr/sequoia/train.mrg"))


def english_texts(data_dir: Path) -> Iterator[str]:
    return (" ".join(tree.leaves) for tree in masc.trees(data_dir, "train", _EDITED_GENRES))


EDITED = {"fr": (french_texts, ["sequoia"]), "en": (english_texts, ["masc"])}


def main() -> None:
    options = parser_for(__doc__, EDITED).parse_args()
    for language in options.languages:
        read, sources = EDITED[language]
        arrays = Reference.of(read(options.data_dir)).to_arrays()
        Model.open(language).write(PART, arrays, settings=asdict(NoisinessSettings()), data=credit(*sources))
        print(f"{language}: {len(arrays['counts']):,} trigrams in {arrays['counts'].sum():,} characters")


if __name__ == "__main__":
    main()
