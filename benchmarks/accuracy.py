"""The shipped models' accuracy on every treebank, from gold tokens, through the whole pipeline.

python -m benchmarks.accuracy DATA_DIR [--split dev]
"""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import verlan
from benchmarks.sets import TREEBANKS, WEB_GENRES, table, trees
from recipes import masc
from verlan.evaluate.parseval import Conventions, Scores, score_trees
from verlan.formats.conllu import read_conllu
from verlan.training.model import score_model
from verlan.training.treebanks import token_line
from verlan.tree import Tree


def score_tags(nlp: verlan.Pipeline, gold: Sequence[Tree]) -> Scores:
    """The tags of ``verlan tag``, which does not parse."""
    sentences = (
        document.sentences[0] for document in nlp.pipe(map(token_line, gold), until="tag", tokenized=True)
    )
    tagged = (
        Tree(*zip(*((token.text, token.tag) for token in one.tokens), strict=True)) for one in sentences
    )
    return score_trees(gold, tagged, Conventions.of(nlp.language), vocabulary=nlp.vocabulary)


def rows(data_dir: Path, split: str) -> Iterator[Sequence[object]]:
    french, english = verlan.load("fr"), verlan.load("en")
    patterns = TREEBANKS["fr"] | {
        "FSMB, noisy Twitter": "fr/fsmb/{split}/CorpusTwitter.supercrap*",
        "FSMB, noisy Facebook": "fr/fsmb/{split}/Facebook.supercrap*",
    }
    for name, pattern in patterns.items():
        gold = trees(data_dir, pattern, split)
        scores, functions = score_model(french, gold), score_model(french, gold, functions=True)
        yield (
            name,
            scores.f1,
            functions.function_f1,
            scores.tag_accuracy,
            score_tags(french, gold).tag_accuracy,
        )
    for name, genres in (("MASC web", WEB_GENRES), ("MASC tweets", ("twitter",))):
        gold = trees(data_dir, TREEBANKS["en"][name], split)
        scores, functions = (
            score_model(english, gold),
            score_model(english, masc.trees(data_dir, split, genres), functions=True),
        )
        yield (
            name,
            scores.f1,
            functions.function_f1,
            scores.tag_accuracy,
            score_tags(english, gold).tag_accuracy,
        )
    for genre in ("forum", "review") if split == "test" else ():
        yield (
            f"MCTB {genre}",
            score_model(english, trees(data_dir, f"en/mctb/{genre}.mrg")).f1,
            None,
            None,
            None,
        )
    gold = [sentence.tree() for sentence in read_conllu(data_dir / f"en/ewt/en_ewt-ud-{split}.conllu.gz")]
    yield "EWT", None, None, score_model(english, gold).tag_accuracy, score_tags(english, gold).tag_accuracy


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    options = parser.parse_args()
    header = ["Treebank", "Bracket F1", "Function F1", "Tags, `parse`", "Tags, `tag`"]
    table(header, rows(options.data_dir, options.split))


if __name__ == "__main__":
    main()
