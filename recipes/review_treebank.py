"""List each post of a ``.posts`` treebank beside what a parser that never saw it would change.

``python -m recipes.review_treebank DATA LANGUAGE OUTPUT`` writes one listing for each file. A disagreement
is a place to look: the parser is wrong more often than the tree.
"""

import argparse
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import verlan
from recipes.corpus import Folders
from recipes.grammar import nested_trees
from recipes.recipe import Recipe, languages
from verlan.engine import Request
from verlan.formats.posts import read_posts
from verlan.grammar.settings import TrainingSettings
from verlan.training import read_training_trees, train
from verlan.tree import Tree
from verlan.treebank.clean import strip_functions

FOLDS = 2


def differences(tree: Tree, parsed: Tree) -> str:
    """``-`` marks what only the treebank has, and ``+`` what only the parser has."""
    tree, parsed = strip_functions(tree), strip_functions(parsed)
    pairs = zip(tree.leaves, tree.tags, parsed.tags, strict=True)
    notes = [f"{leaf}/-{tag}+{other}" for leaf, tag, other in pairs if tag != other]
    for sign, one, other in (("-", tree, parsed), ("+", parsed, tree)):
        for label, start, end in (Counter(one.brackets) - Counter(other.brackets)).elements():
            words = tree.leaves[start:end]
            notes.append(
                f"{sign}{label}[{' '.join(words if len(words) < 5 else (*words[:2], '…', words[-1]))}]"
            )
    return " ".join(notes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("language", choices=languages())
    parser.add_argument("output_dir", type=Path)
    options = parser.parse_args()
    options.output_dir.mkdir(parents=True, exist_ok=True)
    recipe, files, edited = Recipe.of(options.language, Folders(options.data)), [], []
    for corpus in recipe.step("grammar").options.treebanks:
        if corpus.source.format == "posts":
            files += corpus.files
        else:
            edited += nested_trees(corpus, recipe.language)
    for fold in range(FOLDS):
        held_out = files[fold::FOLDS]
        others = edited + read_training_trees(path for path in files if path not in held_out)
        with TemporaryDirectory() as folder:
            settings = TrainingSettings(grammars=2)
            model = train(others, Path(folder) / "model", language=options.language, settings=settings)
            engine = verlan.load(model.folder, functions=False).engine
            for path in held_out:
                lines = []
                for post in read_posts(path):
                    trees = [sentence.normalized_tree for sentence in post.sentences]
                    analyses = engine.parse([Request(tree.leaves) for tree in trees])
                    notes = [
                        differences(tree, analysis.tree)
                        for tree, analysis in zip(trees, analyses, strict=True)
                    ]
                    lines += [f"{post.normalized[:50]}\n  {' | '.join(notes)}"] if any(notes) else []
                (options.output_dir / f"{path.stem}.txt").write_text("\n".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
