"""The noisiness of Sequoia dev and of each FSMB dev file: the French paper's Table 2.

python -m benchmarks.noisiness DATA_DIR
"""

import argparse
from pathlib import Path
from statistics import mean

from benchmarks.timing import one_core, seconds
from verlan.formats.brackets import read_trees
from verlan.formats.files import read_lines
from verlan.noisiness import Reference
from verlan.store import Model


def texts_of(treebank: Path) -> list[str]:
    return [" ".join(tree.leaves) for tree in read_trees(treebank)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    french = parser.parse_args().data_dir / "fr"
    one_core()
    shipped = Reference.load(Model.open("fr"))
    files = {"Sequoia dev": french / "sequoia/dev.mrg"}
    files |= {".".join(file.name.split(".")[:2]): file for file in sorted((french / "fsmb/dev").iterdir())}
    scores = {}
    print("| Corpus | Sentences | Noisiness | Mean of its sentences | Plain divergence |")
    print("|---|---|---|---|---|")
    for name, file in files.items():
        texts = texts_of(file)
        scores[name] = shipped.score_corpus(texts)
        print(
            f"| {name} | {len(texts)} | {scores[name]:.2f} | {mean(map(shipped.score, texts)):.2f} "
            f"| {shipped.score_corpus(texts, corrected=False):.2f} |"
        )
    twins = {name: name.replace("supercrap", "normal") for name in scores if "supercrap" in name}
    above = sum(scores[name] > scores[twin] for name, twin in twins.items())
    tweets = list(read_lines(french / "raw/tweets.txt.gz"))
    rate = len(tweets) / seconds(lambda: [shipped.score(tweet) for tweet in tweets])
    print(f"\nLowest: {min(scores, key=scores.__getitem__)}.")
    print(f"High-noisiness files above their ordinary twin: {above} of {len(twins)}.")
    print(f"Tweets scored a second: {rate:,.0f}.")


if __name__ == "__main__":
    main()
