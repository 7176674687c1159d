"""Score gold files against a parser's output, or against a model."""

from bisect import bisect_left
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from pathlib import Path

from verlan.errors import InputError
from verlan.evaluate.conventions import Conventions
from verlan.evaluate.layers import AnnotatedFile, LayerScores
from verlan.evaluate.normalization import token_errors
from verlan.evaluate.packed import PackedTrees
from verlan.evaluate.pairing import Pairs, annotated_files, pair, read_gold, read_predicted, twins
from verlan.evaluate.prediction import Predictor, predict_spellings, predict_trees
from verlan.evaluate.report import Report, add_dependencies, add_entities, spelling_report, tree_report
from verlan.formats import multilexnorm, read_documents, read_treebank
from verlan.formats.detect import detect
from verlan.formats.files import Source, source_name
from verlan.formats.scheme import language_of_tags
from verlan.languages import load_language
from verlan.languages.spelling import canonical
from verlan.treebank.clean import without_traces
from verlan.ud.tables import UPOS


@dataclass(frozen=True, kw_only=True)
class EvaluationSettings:
    language: str | None = None
    """Whose conventions to follow. With none, the language whose tags gold has."""
    conventions: Conventions | None = None
    """In the place of the language's."""
    functions: bool = False
    by_label: bool = False
    vocabulary: Container[str] | None = None
    """The canonical training words. With none, the model's."""
    encoding: str = "utf-8-sig"


def score_files(gold: Sequence[Path], predicted: Path | Predictor, settings: EvaluationSettings) -> Report:
    """`gold` holds files or folders. `predicted` is one file for them all, a folder of twins, or a model."""
    paths = annotated_files(gold)
    files = [detect(path, encoding=settings.encoding) for path in paths]
    batches: list[tuple[list[tuple[str, Source]], Path | Predictor]] = [(files, predicted)]
    if isinstance(predicted, Path) and predicted.is_dir():
        batches = [([file], twin) for file, twin in zip(files, twins(paths, predicted), strict=True)]
    spelling = [source_name(path) for format, path in files if format == "multilexnorm"]
    if not spelling:
        return _score_analyses(batches, settings)
    if len(spelling) < len(files):
        raise InputError.at(spelling[0], "a MultiLexNorm file is scored apart from treebanks")
    return spelling_report(
        {
            name: token_errors(rows)
            for batch in batches
            for name, rows in _spellings(*batch, settings.encoding)
        }
    )


def training_vocabulary(paths: Sequence[Path], *, encoding: str = "utf-8-sig") -> frozenset[str]:
    """The canonical words of some treebanks."""
    trees = (tree for path in annotated_files(paths) for tree in read_treebank(path, encoding=encoding))
    return frozenset(map(canonical, {leaf for tree in trees for leaf in without_traces(tree).leaves}))


def _score_analyses(
    batches: Sequence[tuple[Sequence[tuple[str, Source]], Path | Predictor]], settings: EvaluationSettings
) -> Report:
    """Every layer that both sides have."""
    scores, tagged = LayerScores(), []
    for files, predicted in batches:
        gold = [AnnotatedFile(*file) for file in files]
        other: AnnotatedFile | Predictor
        if isinstance(predicted, Path):
            other = AnnotatedFile(*detect(predicted, encoding=settings.encoding))
            scores.add_output(gold, other)
            has_tags = other.format != "iob2" and not (scores.dependencies and _cut_apart(gold, other))
        else:
            scores.add_model(gold, other := predicted)
            has_tags = True
        gold = [file for file in gold if file.format != "iob2"]
        if gold and (has_tags or not (scores.dependencies or scores.entities)):
            tagged.append((gold, other))
    report = _score_trees(tagged, settings) if tagged else Report({}, {})
    add_dependencies(report, scores.dependencies, by_label=settings.by_label)
    add_entities(report, scores.entities, by_label=settings.by_label)
    if not report.total:
        raise InputError.at(source_name(batches[0][0][0][1]), "the file has no sentences")
    return report


def _cut_apart(gold: Sequence[AnnotatedFile], output: AnnotatedFile) -> bool:
    """Whether gold is CoNLL-U whose words the output lacks, so that only aligned words can be compared."""

    def words(files: Sequence[AnnotatedFile]) -> list[Sequence[str]]:
        return [tree.leaves for file in files for tree in read_treebank(file.source, format=file.format)]

    return all(file.format == "conllu" for file in gold) and words(gold) != words([output])


def _score_trees(
    batches: Sequence[tuple[Sequence[AnnotatedFile], AnnotatedFile | Predictor]], settings: EvaluationSettings
) -> Report:
    wrappers = settings.conventions is not None and settings.conventions.program != "verlan"
    vocabulary = settings.vocabulary
    pairs: dict[str, Pairs] = {}
    gold_count = 0
    for files, predicted in batches:
        gold = {file.name: read_gold(file.source, file.format, wrappers=wrappers) for file in files}
        pairs |= _pairs(gold, predicted, wrappers=wrappers)
        gold_count += sum(map(len, gold.values()))
        if vocabulary is None and not isinstance(predicted, AnnotatedFile):
            vocabulary = predicted.vocabulary or None
    language, conventions = settings.language, settings.conventions
    if conventions is None:
        tags = (own.gold.names[tag] for own in pairs.values() for tag in own.gold.tags.tolist())
        language = language or language_of_tags(tags)
        conventions = Conventions.of(load_language(language)) if language else Conventions()
    report = tree_report(
        pairs, conventions, functions=settings.functions, by_label=settings.by_label, vocabulary=vocabulary
    )
    if (scored := sum(len(own.gold) for own in pairs.values())) < gold_count:
        report.notes.append(f"Sentence ends differ: {gold_count:,} gold trees are scored as {scored:,}.")
    if wrappers:
        report.notes.append(f"The parameter file is read as {conventions.program} reads it.")
    elif "f1" in report.total and not language and not settings.conventions:
        report.notes.append("The tags are of no known language, so every token and bracket counts.")
    return report


def _pairs(
    gold: dict[str, PackedTrees], predicted: AnnotatedFile | Predictor, *, wrappers: bool
) -> dict[str, Pairs]:
    """Each gold file's share of the predictions."""
    if not isinstance(predicted, AnnotatedFile):
        return {
            name: Pairs(own, predict_trees(predicted, own, universal=_is_universal(own), wrappers=wrappers))
            for name, own in gold.items()
        }
    trees = PackedTrees.joined(list(gold.values()))
    found = read_predicted(
        predicted.source, predicted.format, len(trees), wrappers=wrappers, universal=_is_universal(trees)
    )
    pairs, positions = pair(trees, found, predicted.name)
    ends = [bisect_left(positions, end) for end in accumulate(map(len, gold.values()), initial=0)]
    return {
        name: Pairs(pairs.gold[start:end], pairs.predicted[start:end])
        for name, (start, end) in zip(gold, pairwise(ends), strict=True)
    }


def _is_universal(trees: PackedTrees) -> bool:
    return not len(trees.labels) and bool(trees.has_tag(UPOS).all())


def _spellings(
    files: Sequence[tuple[str, Source]], predicted: Path | Predictor, encoding: str
) -> Iterator[tuple[str, list[tuple[str, str, str]]]]:
    """For each gold file, the typed, gold and predicted spelling of every token."""
    gold = {source_name(path): list(multilexnorm.read(path)) for _, path in files}
    posts = [[typed for typed, _ in post] for file in gold.values() for post in file]
    if isinstance(predicted, Path):
        spellings = _read_spellings(predicted, posts, encoding)
    else:
        spellings = predict_spellings(predicted, posts)
    remaining = (spelling for post in spellings for spelling in post)
    for name, file in gold.items():
        tokens = [token for post in file for token in post]
        if not tokens:
            raise InputError.at(name, "the file has no posts")
        yield (
            name,
            [(*token, found) for token, found in zip(tokens, islice(remaining, len(tokens)), strict=True)],
        )


def _read_spellings(path: Path, posts: Sequence[Sequence[str]], encoding: str) -> list[list[str]]:
    documents = list(read_documents(path, encoding=encoding))
    if len(documents) != len(posts):
        raise InputError.at(source_name(path), f"{len(documents):,} posts for {len(posts):,} in gold")
    spellings = []
    for number, (document, typed) in enumerate(zip(documents, posts, strict=True), 1):
        tokens = [token for sentence in document.sentences for token in sentence.tokens]
        if document.normalized is None:
            raise InputError.at(source_name(path), f"post {number:,} has no standard spelling")
        if [canonical(token.text).lower() for token in tokens] != [canonical(text).lower() for text in typed]:
            cause = f"post {number:,} does not have the tokens of gold; normalise with --tokenized"
            raise InputError.at(source_name(path), cause)
        spellings.append([token.norm or "" for token in tokens])
    return spellings
