"""Word clusters over the treebanks' training words and raw text together.

python -m recipes.clusters DATA_DIR [--lang fr]
"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from recipes.arguments import parser_for
from recipes.sources import credit
from verlan.clusters import ClusterSettings, brown_clusters
from verlan.clusters.paths import PART
from verlan.formats.brackets import read_trees
from verlan.formats.conllu import read_conllu
from verlan.formats.files import read_lines
from verlan.store import Model
from verlan.tokenize import Tokenizer

SETTINGS = ClusterSettings(max_words=120_000)

TREEBANKS = {"fr": {"sequoia": "sequoia/train.mrg"}, "en": {"masc": "masc/train.mrg.gz"}}
UD_TEXT = {
    "fr": {
        "ud-fqb": "ud/fr_fqb-ud-test.conllu.gz",
        "ud-gsd": "ud/fr_gsd-ud-dev.conllu.gz",
        "ud-parisstories": "ud/fr_parisstories-ud-train.conllu.gz",
        "ud-rhapsodie": "ud/fr_rhapsodie-ud-train.conllu.gz",
    },
    "en": {"ewt": "ewt/en_ewt-ud-train.conllu.gz"},
}
RAW = {
    "fr": ["tweets", "reviews", "wikipedia-talk", "chat", "edited-tatoeba", "edited-parliament"],
    "en": ["social", "irc", "sms", "reddit", "edited-wikipedia"],
}


def sentences(data_dir: Path, language: str, tokenizer: Tokenizer) -> Iterator[Sequence[str]]:
    folder = data_dir / language
    for file in TREEBANKS[language].values():
        yield from (tree.leaves for tree in read_trees(folder / file))
    sources = [
        (sentence.text for sentence in read_conllu(folder / file)) for file in UD_TEXT[language].values()
    ]
    sources += [read_lines(folder / f"raw/{name}.txt.gz") for name in RAW[language]]
    for texts in sources:
        for text in texts:
            yield from ([token.text for token in sentence.tokens] for sentence in tokenizer(text).sentences)


def main() -> None:
    options = parser_for(__doc__, RAW).parse_args()
    for language in options.languages:
        model = Model.open(language)
        clusters = brown_clusters(sentences(options.data_dir, language, Tokenizer.load(model)), SETTINGS)
        data = credit(
            *TREEBANKS[language], *UD_TEXT[language], *(f"{language}-{name}" for name in RAW[language])
        )
        model.write(PART, clusters.to_arrays(), settings=asdict(SETTINGS), data=data)
        print(f"{language}: {len(clusters):,} words of {sum(clusters.counts.values()):,} tokens")


if __name__ == "__main__":
    main()
