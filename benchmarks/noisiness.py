"""The noisiness of Sequoia dev and of each FSMB dev file: the French paper's Table 2.

python -m benchmarks.noisiness DATA_DIR
"""

from pathlib import Path
from statistics import mean

from benchmarks.arguments import parser_for
from benchmarks.sets import table
from verlan.formats.brackets import read_trees
from verlan.noisiness import Reference
from verlan.store import Model


def texts_of(treebank: Path) -> list[str]:
    return [" ".join(tree.leaves) for tree in read_trees(treebank)]


def main() -> None:
    french = parser_for(__doc__).parse_args().data_dir / "fr"
    shipped = Reference.load(Model.open("fr"))
    files = {"Sequoia dev": french / "sequoia/dev.mrg"}
    files |= {".".join(file.name.split(".")[:2]): file for file in sorted((french / "fsmb/dev").iterdir())}
    scores, rows = {}, []
    for name, file in files.items():
        texts = texts_of(file)
        scores[name], plain = shipped.score_corpus(texts), shipped.score_corpus(texts, corrected=False)
        rows.append((name, len(texts), scores[name], mean(map(shipped.score, texts)), plain))
    table(["Corpus", "Sentences", "Noisiness", "Mean of its sentences", "Plain divergence"], rows)
    twins = {name: name.replace("supercrap", "normal") for name in scores if "supercrap" in name}
    above = sum(scores[name] > scores[twin] for name, twin in twins.items())
    print(f"\nLowest: {min(scores, key=scores.__getitem__)}.")
    print(f"High-noisiness files above their ordinary twin: {above} of {len(twins)}.")


if __name__ == "__main__":
    main()
