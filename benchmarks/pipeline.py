"""Raw posts on one core, beside spaCy's tagger and parser: by stage and engine, by interface, by length.

python -m benchmarks.pipeline DATA_DIR --spacy-fr FOLDER --spacy-en FOLDER [--only stages interfaces long]

Each row is a new process, with empty caches. Rates are by processor time, without start-up.
"""

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median_low
from tempfile import TemporaryDirectory

import verlan
from benchmarks.arguments import engine_option, parser_for, spacy_model
from benchmarks.peers import spacy_rates
from benchmarks.server import CLIENTS, send, serving
from benchmarks.sets import HELD_OUT, SENTENCE, Rows, posts, table, write_lines
from benchmarks.timing import VERLAN, afresh, cost_of, one_core, peak_megabytes, processor_seconds, seconds
from verlan.pipeline import Stage
from verlan.pipeline.options import ENGINES
from verlan.tree import escape_leaf

LENGTHS = (25, 100, 400, 4000)
"""In tokens. Each length gets as many tokens in all as the longest has."""
ROUNDS = 5
SPACY = "spaCy md, tagger and parser"


def tokens_of(lang: str, texts: Sequence[str]) -> list[str]:
    documents = verlan.load(lang).pipe(texts, until="tokenize")
    return [token.text for document in documents for one in document.sentences for token in one.tokens]


def by_api(
    lang: str, engine: str | None, stage: Stage, *samples: Sequence[str], singly: bool = False, **how: bool
) -> list[float]:
    """The seconds that each sample takes."""
    nlp = verlan.load(lang, engine=engine)
    nlp(SENTENCE[lang], until=stage)
    run = partial(map, partial(nlp, until=stage, **how)) if singly else partial(nlp.pipe, until=stage, **how)
    return [seconds(partial(sum, (1 for _ in run(texts)))) for texts in samples]


def with_every_layer(lang: str, engine: str | None, texts: Sequence[str]) -> float:
    """`pipe` makes `ud_words` only when they are read, and a spaCy document always needs them."""
    nlp = verlan.load(lang, engine=engine)

    def count(texts: Sequence[str]) -> int:
        return sum(len(sentence.ud_words) for document in nlp.pipe(texts) for sentence in document.sentences)

    count([SENTENCE[lang]])
    return seconds(partial(count, texts))


def by_spacy(lang: str, engine: str | None, texts: Sequence[str], *, own_tokenizer: bool) -> float:
    import spacy

    from verlan.integrations.spacy import load

    nlp = load(lang, engine=engine) if own_tokenizer else spacy.blank(lang)
    if not own_tokenizer:
        nlp.add_pipe("verlan", config={"engine": engine})
    nlp(SENTENCE[lang])
    return seconds(lambda: sum(1 for _ in nlp.pipe(texts)))


def by_command(lang: str, engine: str | None, stage: Stage, texts: Sequence[str]) -> tuple[float, float]:
    command = [*VERLAN, stage, "--lang", lang, "--workers", 1, *engine_option(engine)]
    with TemporaryDirectory() as folder:
        whole = cost_of([*command, write_lines(Path(folder, "posts.txt"), [SENTENCE[lang], *texts])])
    start_up = cost_of([*command, "--text", SENTENCE[lang]])
    return whole.processor_seconds - start_up.processor_seconds, whole.megabytes


def by_http(
    lang: str, engine: str | None, stage: Stage, texts: Sequence[str], size: int
) -> tuple[float, float]:
    with serving("serve", "--lang", lang, *engine_option(engine)) as server:
        send(server, stage, [SENTENCE[lang]], size=1)
        start = processor_seconds(server.process)
        send(server, stage, texts, size=size)
        return processor_seconds(server.process) - start, peak_megabytes(server.process)


def stages(options: Namespace, lang: str, texts: Sequence[str]) -> Rows:
    """The programs take turns, and each row is the median of its rounds."""
    tokens, rounds = len(tokens_of(lang, texts)), defaultdict(list)
    engines = [options.engine] if options.engine else ENGINES
    ways = [("tokenize", None), ("normalize", None)]
    ways += [(stage, engine) for engine in engines for stage in ("tag", "parse")]
    for _ in range(ROUNDS):
        if model := spacy_model(options, lang):
            (rate,), megabytes = afresh(spacy_rates, model, texts)
            rounds[SPACY].append((rate, megabytes))
        for stage, engine in ways:
            (elapsed,), megabytes = afresh(by_api, lang, engine, stage, texts)
            rounds[f"{stage}, `{engine}`" if engine else stage].append((tokens / elapsed, megabytes))
    medians = {name: median_low(own) for name, own in rounds.items()}
    for name, (rate, megabytes) in medians.items():
        yield lang, name, round(rate), model and f"{rate / medians[SPACY][0]:.2f}×", round(megabytes)


def interfaces(options: Namespace, lang: str, texts: Sequence[str]) -> Rows:
    tokens, job = len(tokens_of(lang, texts)), (lang, options.engine, options.stage, texts)

    def row(name: str, elapsed: float, megabytes: float) -> Sequence[object]:
        return lang, name, round(tokens / elapsed), f"{piped / elapsed:.0%}", round(megabytes)

    (piped,), megabytes = afresh(by_api, *job)
    yield row("`pipe`", piped, megabytes)
    (elapsed,), megabytes = afresh(by_api, *job, singly=True)
    yield row("One call a post", elapsed, megabytes)
    yield row(f"`verlan {options.stage}`", *by_command(*job))
    if options.stage == "parse":
        whole = lang, options.engine, texts
        yield row("`pipe`, reading `ud_words`", *afresh(with_every_layer, *whole))
        yield row("spaCy pipeline", *afresh(by_spacy, *whole, own_tokenizer=True))
        yield row("spaCy component, with spaCy's tokenizer", *afresh(by_spacy, *whole, own_tokenizer=False))
    for size in (100, 1):
        yield row(f"HTTP, {CLIENTS} clients, {size} to a request", *by_http(*job, size))


def long(options: Namespace, lang: str, texts: Sequence[str]) -> Rows:
    """The tokens of the posts, run together and given as sentences. spaCy cuts them as it likes."""
    tokens, total = list(map(escape_leaf, tokens_of(lang, texts))), LENGTHS[-1]
    if len(tokens) < total * len(LENGTHS):
        raise SystemExit("too few tokens for the long sentences: raise --posts")
    samples = [
        [
            " ".join(tokens[start : start + length])
            for start in range(number * total, (number + 1) * total, length)
        ]
        for number, length in enumerate(LENGTHS)
    ]
    if model := spacy_model(options, lang):
        rates, megabytes = afresh(spacy_rates, model, *samples)
        yield lang, SPACY, *map(round, rates), round(megabytes)
    for engine in [options.engine] if options.engine else ENGINES:
        times, megabytes = afresh(by_api, lang, engine, "parse", *samples, tokenized=True)
        yield lang, f"`{engine}`", *(round(total / elapsed) for elapsed in times), round(megabytes)


TABLES = {
    "stages": (stages, ["`pipe`, until", "Tokens a second", "Against spaCy"]),
    "interfaces": (interfaces, ["Interface", "Tokens a second", "Against `pipe`"]),
    "long": (long, ["Tokens a second, in sentences of", *(f"{length:,}" for length in LENGTHS)]),
}


def main() -> None:
    parser = parser_for(__doc__, "lang", "engine", "stage", "spacy-fr", "spacy-en", tables=TABLES)
    parser.add_argument("--posts", type=int, default=HELD_OUT)
    options = parser.parse_args()
    one_core()
    texts = {lang: posts(options.data_dir, lang, options.posts) for lang in options.languages}
    for name in options.only:
        rows, header = TABLES[name]
        found = (row for lang in texts for row in rows(options, lang, texts[lang]))
        table(["Language", *header, "Peak MB"], found)


if __name__ == "__main__":
    main()
