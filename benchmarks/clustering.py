"""Brown clustering beside brown-cluster: processor time, and mutual information by one function.

python -m benchmarks.clustering DATA_DIR --wcluster BINARY --peer-output FOLDER

The peer takes minutes. Its output and its time are kept in the folder, and reused if there.
"""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.arguments import parser_for
from benchmarks.sets import raw, table, write_lines
from benchmarks.timing import one_core, seconds
from verlan.clusters import Clusters, ClusterSettings, brown_clusters

SETTINGS = ClusterSettings(clusters=1000, min_count=20, fold=False)
CORPORA = ("tweets", "reviews")
# The peer deletes every file in its output folder, so it gets one of its own.
_PEER_FOLDER = "wcluster-output"


def mutual_information(tokens: Sequence[str], paths: Mapping[str, str]) -> float:
    """Bits between the clusters of adjacent tokens, as the peer sees text: one stream, rare words skipped."""
    numbers = {path: number for number, path in enumerate(set(paths.values()))}
    stream = np.array([numbers.get(paths.get(token), -1) for token in tokens])
    known = (stream[:-1] >= 0) & (stream[1:] >= 0)
    joint = np.zeros((len(numbers), len(numbers)))
    np.add.at(joint, (stream[:-1][known], stream[1:][known]), 1 / known.sum())
    seen = joint > 0
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return float((joint[seen] * np.log2(joint[seen] / independent[seen])).sum())


def run_peer(binary: Path | None, folder: Path, lines: Sequence[str]) -> tuple[Clusters, float]:
    if not (folder / "seconds").exists():
        if binary is None:
            raise SystemExit(f"{folder} holds no finished run of the peer: give --wcluster")
        folder.mkdir(parents=True, exist_ok=True)
        write_lines(folder / "raw.txt", lines)
        command = [binary.resolve(), "--text", "raw.txt", "--threads", "1", "--output_dir", _PEER_FOLDER]
        command += ["--c", str(SETTINGS.clusters), "--min-occur", str(SETTINGS.min_count)]
        elapsed = seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))
        (folder / "seconds").write_text(f"{elapsed}\n")
    return Clusters.read(folder / _PEER_FOLDER / "paths"), float((folder / "seconds").read_text())


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--wcluster", type=Path)
    parser.add_argument("--peer-output", type=Path, required=True)
    options = parser.parse_args()
    one_core()
    lines = list(raw(options.data_dir, "fr", *CORPORA))
    results = {"brown-cluster": run_peer(options.wcluster, options.peer_output, lines)}

    brown_clusters([["warm", "up", "the", "kernels"]], ClusterSettings(clusters=2, min_count=1))
    merges_only = replace(SETTINGS, merged_words=SETTINGS.max_words, exchange_passes=0)
    for name, settings in {"Verlan": SETTINGS, "Verlan, merges only": merges_only}.items():
        found: list[Clusters] = []
        sentences = (line.split() for line in raw(options.data_dir, "fr", *CORPORA))
        elapsed = seconds(lambda: found.append(brown_clusters(sentences, settings)))  # noqa: B023
        results[name] = found[0], elapsed

    tokens = [token for line in lines for token in line.split()]
    vocabulary = set.intersection(*(set(clusters.paths) for clusters, _ in results.values()))
    rows = []
    for name, (clusters, elapsed) in results.items():
        bits = mutual_information(tokens, {word: clusters.paths[word] for word in vocabulary})
        sizes = len(clusters), len(set(clusters.paths.values()))
        rows.append((name, *sizes, elapsed, f"{results['brown-cluster'][1] / elapsed:.1f}×", f"{bits:.4f}"))
    table(["Program", "Words", "Clusters", "Seconds", "Speed-up", "Mutual information, bits"], rows)


if __name__ == "__main__":
    main()
