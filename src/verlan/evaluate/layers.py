"""The dependencies and entities of annotated files, set beside those of a parser's output or of a model."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

from verlan.document import Document
from verlan.errors import InputError
from verlan.evaluate.dependencies import DependencyScores, score_dependencies, spelled
from verlan.evaluate.entities import Named, named_sentences, score_entities
from verlan.evaluate.prediction import Predictor
from verlan.evaluate.ruler import stretches
from verlan.evaluate.scores import LabelCounts
from verlan.formats.conllu import ConlluSentence, read_conllu
from verlan.formats.conllu_documents import conllu_document
from verlan.formats.conllu_writer import write_conllu
from verlan.formats.files import Source, StartedFile, read_lines, source_name
from verlan.formats.readers import read_documents

_Unit = TypeVar("_Unit")


class AnnotatedFile:
    """A file whose format is known. It is held in memory, since each layer reads it in its own way."""

    def __init__(self, format: str, source: Source) -> None:
        self.format, self.name = format, source_name(source)
        self.source = StartedFile(source, list(read_lines(source)))

    @cached_property
    def _sentences(self) -> list[ConlluSentence]:
        return list(read_conllu(self.source))

    @cached_property
    def posts(self) -> list[Document]:
        """None in a format that holds neither layer. Each sentence of CoNLL-U is a post."""
        if self.format == "conllu":
            return [conllu_document([sentence]) for sentence in self._sentences]
        return (
            list(read_documents(self.source, format=self.format)) if self.format in ("jsonl", "iob2") else []
        )

    @cached_property
    def layers(self) -> set[str]:
        """Among dependencies and entities. One sentence with no tree is an error if others have theirs."""
        sentences = [sentence for post in self.posts for sentence in post.sentences]
        layers = {"entities"} if any(one.entities is not None for one in sentences) else set()
        if not any(one.ud_words for one in sentences):
            return layers
        for number, sentence in enumerate(sentences, 1):
            if not sentence.ud_words:
                raise InputError.at(self.name, f"sentence {number:,} has no dependencies, and others have")
        return layers | {"dependencies"}

    def universal(self) -> list[Sequence[ConlluSentence]]:
        """The sentences of each post."""
        return (
            [[one] for one in self._sentences] if self.format == "conllu" else list(map(rows_of, self.posts))
        )

    def named(self) -> list[Sequence[Named]]:
        return list(map(named_sentences, self.posts))


@dataclass
class LayerScores:
    """By the name of the gold file."""

    dependencies: dict[str, DependencyScores] = field(default_factory=dict)
    entities: dict[str, LabelCounts] = field(default_factory=dict)

    def add_model(self, gold: Iterable[AnnotatedFile], nlp: Predictor) -> None:
        """Run a model on the raw text of each gold post."""
        for file in gold:
            # Asked for a layer that it lacks, a model says why. That matters only if nothing else is scored.
            layers = file.layers if file.format == "iob2" else file.layers & nlp.layers
            if not layers:
                continue
            texts = (post.text for post in file.posts)
            found = list(nlp.pipe(texts, until="parse", tokenized=False, layers=layers))
            if "dependencies" in layers:
                rows = map(rows_of, found)
                self.dependencies[file.name] = score_dependencies(zip(file.universal(), rows, strict=True))
            if "entities" in layers:
                named = map(named_sentences, found)
                self.entities[file.name] = score_entities(zip(file.named(), named, strict=True))

    def add_output(self, gold: Sequence[AnnotatedFile], output: AnnotatedFile) -> None:
        """Score one file that holds the predictions for all the gold files, in order."""
        layers = set.intersection(*(file.layers for file in gold))
        if "dependencies" in layers and "dependencies" in output.layers:
            own = {file.name: file.universal() for file in gold}
            for name, pairs in _shares(own, output.universal(), spelled, output.name).items():
                self.dependencies[name] = score_dependencies(pairs)
        if "entities" in layers and "entities" in output.layers:
            named = {file.name: file.named() for file in gold}
            for name, share in _shares(named, output.named(), lambda one: one.text, output.name).items():
                self.entities[name] = score_entities(share)
        elif any(file.format == "iob2" for file in gold):
            raise InputError.at(output.name, "gold has only entities, and there are none here to score")


def rows_of(post: Document) -> Sequence[ConlluSentence]:
    """A post as CoNLL-U has it."""
    return list(read_conllu(StartedFile("post", write_conllu(post).split("\n"))))


def _shares(
    gold: Mapping[str, Sequence[Sequence[_Unit]]],
    output: Sequence[Sequence[_Unit]],
    text_of: Callable[[_Unit], str],
    source: str,
) -> dict[str, list[tuple[Sequence[_Unit], Sequence[_Unit]]]]:
    """For each gold file, its sentences beside the predicted ones. Both sides come grouped by post."""
    wanted = [one for posts in gold.values() for post in posts for one in post]
    given = [one for post in output for one in post]
    names, ends = list(gold), list(accumulate(sum(map(len, posts)) for posts in gold.values()))
    shares: dict[str, list[tuple[Sequence[_Unit], Sequence[_Unit]]]] = {name: [] for name in names}
    for own, other in stretches(list(map(text_of, wanted)), list(map(text_of, given)), source):
        pair = wanted[own.start : own.stop], given[other.start : other.stop]
        shares[names[bisect_right(ends, own.start)]].append(pair)
    return shares
