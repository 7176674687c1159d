"""Raw posts through each stage and interface, beside spaCy's tagger and parser, on one core.

python -m benchmarks.pipeline DATA_DIR --spacy-fr FOLDER --spacy-en FOLDER

Each rate is that of a fresh pipeline, with empty caches, on posts from the end of the raw tweets.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import verlan
from benchmarks.sets import table
from benchmarks.timing import one_core, seconds, spacy_rate
from verlan.formats.files import read_lines
from verlan.grammar.settings import ParserSettings
from verlan.pipeline import Stage

RAW = {"fr": "fr/raw/tweets.txt.gz", "en": "en/raw/social.txt.gz"}
SENTENCE = {"fr": "jsp pk sa marche pa ce matin", "en": "idk why its not workin today"}


def api_seconds(
    lang: str, posts: Sequence[str], until: Stage, *, singly: bool = False, **options: object
) -> float:
    nlp = verlan.load(lang, **options)
    nlp(SENTENCE[lang], until=until)
    documents = (nlp(post, until=until) for post in posts) if singly else nlp.pipe(posts, until=until)
    return seconds(lambda: sum(1 for _ in documents))


def command(*arguments: object) -> tuple[float, float]:
    """The wall-clock seconds and peak megabytes of one run of the command line."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "verlan", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"verlan {arguments} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def rows(lang: str, posts: Sequence[str], spacy_model: Path) -> Iterator[Sequence[object]]:
    documents = verlan.load(lang).pipe(posts, until="tokenize")
    tokens = sum(len(sentence.tokens) for document in documents for sentence in document.sentences)
    peer = spacy_rate(spacy_model, posts)

    def row(name: str, elapsed: float) -> Sequence[object]:
        return lang, name, f"{tokens / elapsed:,.0f}", f"{tokens / elapsed / peer:.2f}×"

    yield lang, "spaCy md, tagger and parser", f"{peer:,.0f}", "1×"
    for stage in ("tokenize", "normalize", "tag", "parse"):
        yield row(f"`pipe`, until {stage}", api_seconds(lang, posts, stage))
    yield row("`pipe`, one grammar", api_seconds(lang, posts, "parse", parser=ParserSettings(grammars=1)))
    yield row("one call a post", api_seconds(lang, posts, "parse", singly=True))
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "posts.txt").write_text("\n".join(posts), encoding="utf-8")
        yield row(
            "`verlan parse`, start-up included", command("parse", "--lang", lang, "--workers", 1, path)[0]
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--posts", type=int, default=3000)
    for lang in RAW:
        parser.add_argument(f"--spacy-{lang}", type=Path, required=True)
    options = parser.parse_args()
    one_core()
    # A child's peak memory counts its parent's, so these come first.
    starts = [
        (lang, " ".join(choice), *min(command("parse", *choice, "--text", text) for _ in range(3)))
        for lang, text in SENTENCE.items()
        for choice in (["--lang", lang], ["--lang", "auto"])
    ]
    table(["Language", "One sentence, warm", "Seconds", "Peak MB"], starts)
    posts = {lang: list(read_lines(options.data_dir / path))[-options.posts :] for lang, path in RAW.items()}
    found = (row for lang in RAW for row in rows(lang, posts[lang], getattr(options, f"spacy_{lang}")))
    table(["Language", "Interface", "Tokens a second", "Against spaCy"], found)


if __name__ == "__main__":
    main()
