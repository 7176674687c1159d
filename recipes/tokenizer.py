"""Learn the tokenizer's compounds and sentence ends: ``python -m recipes.tokenizer DATA_DIR [--lang fr]``."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from recipes.arguments import parser_for
from recipes.sources import INFORMAL, credit
from verlan.evaluate.segmentation import passages
from verlan.formats.brackets import read_trees
from verlan.formats.conllu import read_conllu
from verlan.formats.posts import read_posts
from verlan.languages import load_language
from verlan.store import SHIPPED, Model
from verlan.tokenize.tokenizer import PART
from verlan.tokenize.training import train_tokenizer


class Recipe(NamedTuple):
    raw_text: str
    sources: Sequence[str]
    trees: Sequence[str] = ()
    posts: Sequence[Path] = ()


RECIPES = {
    "fr": Recipe(
        "fr/ud/fr_sequoia-ud-train.conllu.gz",
        ["sequoia", "ud-sequoia", "fr-informal"],
        trees=["fr/sequoia/train.mrg"],
        posts=[INFORMAL],
    ),
    "en": Recipe("en/ewt/en_ewt-ud-train.conllu.gz", ["ewt"]),
}


def build(data: Path, code: str) -> None:
    recipe = RECIPES[code]
    files = [file for folder in recipe.posts for file in sorted(folder.glob("*.posts"))]
    posts = [post for file in files for post in read_posts(file)]
    words = [tree.leaves for path in recipe.trees for tree in read_trees(data / path)]
    words += [one.normalized_tree.leaves for post in posts for one in post.sentences if one.normalized_tree]
    texts = [(post.text, {sentence.tokens[0].start for sentence in post.sentences}) for post in posts]
    for passage in passages(read_conllu(data / recipe.raw_text)):
        texts.append((passage.text, {start for start, _ in passage.sentences}))
    arrays = train_tokenizer(load_language(code), words=words, texts=texts)
    Model.create(SHIPPED / code, code).write(PART, arrays, data=credit(*recipe.sources))


def main() -> None:
    options = parser_for(__doc__, RECIPES).parse_args()
    for code in options.languages:
        build(options.data_dir, code)


if __name__ == "__main__":
    main()
