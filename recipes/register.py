"""Train the French model's classifier of edited prose against posts. Its tokenizer must be built first."""

from collections import Counter
from random import Random

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from recipes.arguments import parser_for
from recipes.sources import INFORMAL, credit
from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines
from verlan.formats.posts import read_posts
from verlan.projection.register import PART, features
from verlan.store import Model, pack_strings
from verlan.tokenize import Tokenizer

RAW = ("tweets", "reviews", "chat")
POSTS_EACH = 1_000
PENALTY = 0.15


def main() -> None:
    french, model = parser_for(__doc__).parse_args().data_dir / "fr", Model.open("fr")
    tokenizer = Tokenizer.load(model)
    posts = [post for path in sorted(INFORMAL.glob("*.posts")) for post in read_posts(path)]
    for name in RAW:
        posts += map(tokenizer, Random(0).sample(list(read_lines(french / f"raw/{name}.txt.gz")), POSTS_EACH))
    informal = [[token.text for token in sentence.tokens] for post in posts for sentence in post.sentences]
    edited = [tree.leaves for tree in read_trees(french / "sequoia/train.mrg")]
    rows = [features(tokens) for tokens in (*edited, *informal)]
    counts = Counter(feature for row in rows for feature in row)
    columns = {feature: index for index, feature in enumerate(sorted(f for f in counts if counts[f] > 1))}
    places = [
        (row, columns[feature]) for row, own in enumerate(rows) for feature in own if feature in columns
    ]
    matrix = csr_array((np.ones(len(places)), np.array(places).T))
    signs = np.repeat([1.0, -1.0], [len(edited), len(informal)])
    balance = np.where(signs > 0, len(informal) / len(edited), 1.0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (matrix @ weights)
        gradient = 2 * PENALTY * weights - matrix.T @ (balance * signs * expit(-margins))
        return balance @ np.logaddexp(0, -margins) + PENALTY * weights @ weights, gradient

    weights = minimize(loss, np.zeros(len(columns)), jac=True, method="L-BFGS-B").x
    arrays = {"features": pack_strings(columns), "weights": weights.astype(np.float16)}
    model.write(PART, arrays, data=credit("sequoia", "fr-informal", *(f"fr-{name}" for name in RAW)))
    print(f"fr: {len(columns):,} features")


if __name__ == "__main__":
    main()
