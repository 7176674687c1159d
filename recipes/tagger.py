"""Train the tagger of the shipped models. Their lexicon and clusters must be built first."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from recipes.arguments import parser_for
from recipes.sources import INFORMAL, credit
from recipes.ud_tags import tagged_tree, usual_compounds
from verlan.clusters import Clusters
from verlan.formats.brackets import read_trees
from verlan.formats.conllu import read_conllu
from verlan.formats.posts import read_posts
from verlan.languages.lexicon import Lexicon
from verlan.store import Model
from verlan.tagger import Tagger, TaggerSettings
from verlan.tagger.model import PART
from verlan.tree import Tree

UD_FRENCH = ("fqb", "gsd", "parisstories", "rhapsodie")
SOURCES = {"fr": ("sequoia", "fr-informal", *(f"ud-{name}" for name in UD_FRENCH)), "en": ("ewt", "masc")}
SETTINGS = {"fr": TaggerSettings(), "en": TaggerSettings()}


class Corpora(NamedTuple):
    """What `Tagger.train` takes as `sentences` and as `auxiliary`."""

    sentences: list[Tree]
    auxiliary: list[list[Tree]]


def training_corpora(data_dir: Path, lang: str) -> Corpora:
    """The sentences whose conventions the tagger follows, and the corpora that it only learns from."""
    return {"fr": _french, "en": _english}[lang](data_dir)


def _french(data_dir: Path) -> Corpora:
    trees = list(read_trees(data_dir / "fr/sequoia/train.mrg"))
    for path in sorted(INFORMAL.glob("*.posts")):
        trees += (sentence.normalized_tree for post in read_posts(path) for sentence in post.sentences)
    compounds = usual_compounds(trees)
    mapped = [
        [
            tagged_tree(sentence, compounds)
            for path in sorted(data_dir.glob(f"fr/ud/fr_{name}-ud-*.conllu.gz"))
            for sentence in read_conllu(path)
        ]
        for name in UD_FRENCH
    ]
    return Corpora(trees, mapped)


def _english(data_dir: Path) -> Corpora:
    ewt = [sentence.tree() for sentence in read_conllu(data_dir / "en/ewt/en_ewt-ud-train.conllu.gz")]
    known = Counter(tag for tree in ewt for tag in tree.tags).keys() - {"_", "XX"}
    masc = list(read_trees(data_dir / "en/masc/train.mrg.gz"))
    ewt, masc = ([tree for tree in corpus if known.issuperset(tree.tags)] for corpus in (ewt, masc))
    return Corpora(ewt, [masc])


def main() -> None:
    options = parser_for(__doc__, SOURCES).parse_args()
    for language in options.languages:
        model, settings = Model.open(language), SETTINGS[language]
        sentences, auxiliary = training_corpora(options.data_dir, language)
        tagger = Tagger.train(
            sentences, Lexicon.load(model), Clusters.load(model), settings, auxiliary=auxiliary
        )
        # Rebuilding either part changes the features under the tagger; a test compares these digests.
        parts = model.manifest["parts"]
        used = {
            "trained_with": {part: parts[part]["sha256"] for part in ("lexicon", "clusters") if part in model}
        }
        model.write(
            PART, tagger.to_arrays(), settings=asdict(settings) | used, data=credit(*SOURCES[language])
        )
        print(f"{language}: {len(tagger.tags)} tags")


if __name__ == "__main__":
    main()
