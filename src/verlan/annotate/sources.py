"""Reading files as the posts of a project, be they raw or annotated in whole or in part."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from verlan.annotate import bracket_records, traces
from verlan.annotate.documents import draft_of
from verlan.annotate.draft import CATEGORY, FREE, FUNCTIONS, WHOLE, WORDS, Draft
from verlan.annotate.importing import Incoming, check_length, pseudonyms_of, raw_posts
from verlan.annotate.project import Project
from verlan.annotate.reparse import reparse, with_lemmas
from verlan.corpus import Corpus, ReadingSettings
from verlan.corpus.paths import SUFFIXES, files_at
from verlan.document import Document, Sentence, Word
from verlan.errors import InputError
from verlan.formats import read_documents
from verlan.formats.conllu import read_conllu
from verlan.formats.conllu_documents import conllu_document
from verlan.formats.detect import READABLE, detect, format_of_suffix
from verlan.formats.detect import SUFFIXES as TREEBANK_SUFFIXES
from verlan.formats.files import (
    STANDARD_STREAM,
    Source,
    StartedFile,
    content_suffix,
    read_blocks,
    read_lines,
    source_name,
)
from verlan.formats.output import regular_file
from verlan.formats.readers import document_of
from verlan.pipeline import Pipeline
from verlan.treebank.clean import clean

RAW = "raw"


@dataclass(frozen=True, kw_only=True)
class ImportSettings:
    reading: ReadingSettings
    format: str | None = None
    """`RAW` or a treebank format; by default, what each file seems to hold."""
    subcorpus: str | None = None
    """By default, each file's name."""
    review: bool = False
    """Whether a treebank's trees are queued, rather than final."""
    pseudonymize: bool = False


def posts_in(
    project: Project, paths: Iterable[Path], settings: ImportSettings, say: Callable[[str], None]
) -> Iterator[Incoming]:
    """The posts of files and folders."""
    reading, suffixes = settings.reading, SUFFIXES | TREEBANK_SUFFIXES
    for file in (file for path in paths for file in files_at(path, settings.format, say, suffixes=suffixes)):
        subcorpus = settings.subcorpus or file.name.partition(".")[0]
        format = settings.format or (RAW if reading.column else _format_of(file, reading.encoding))
        if format == RAW:
            texts = ((str(row.id), row.text or "") for row in Corpus([file], reading, say=say).sound_rows())
            yield from raw_posts(project, texts, subcorpus, pseudonymize=settings.pseudonymize)
        else:
            yield from _annotated_posts(project, file, subcorpus, format, settings)


def _format_of(path: Source, encoding: str) -> str:
    """A treebank format, or `RAW`. JSONL and plain text may be either, so their first record decides."""
    format = format_of_suffix(path)
    if format in READABLE and format != "jsonl":
        return format
    if regular_file(Path(path)) is None or str(path) == STANDARD_STREAM:
        # To look at its start would use those posts up.
        raise InputError.at(source_name(path), "say what a pipe holds, as in --from raw or --from brackets")
    if format or not content_suffix(path):
        with suppress(InputError):
            found, source = detect(path, encoding=encoding)
            if found in ("brackets", "conllu", "jsonl") and next(read_documents(source, format=found), None):
                return found
    return RAW


def _annotated_posts(
    project: Project, path: Source, subcorpus: str, format: str, settings: ImportSettings
) -> Iterator[Incoming]:
    """The posts of a treebank. What it gives is pinned, and the model adds any layer that it lacks.

    Its trees are final, unless they are for review or bear a parser's confidence: those are queued.
    """
    nlp, pseudonyms, pseudonymize = project.nlp, pseudonyms_of(project), settings.pseudonymize
    format, source = detect(path, format=format, encoding=settings.reading.encoding)
    for number, (document, record) in enumerate(_records(source, format), 1):
        extras = json.loads(record) if record and format == "jsonl" else {}
        name, part = str(extras.get("id", number)), extras.get("subcorpus")
        check_length(source_name(path), name, document.text)
        part = part if isinstance(part, str) and part else subcorpus
        if not document.sentences:  # `verlan parse` took it for another language, or failed on it.
            yield from raw_posts(project, [(name, document.text)], part, pseudonymize=pseudonymize)
            continue
        if format == "jsonl":
            try:
                traces.of_record(format, record)
            except InputError as error:
                raise InputError.at(source_name(path), f"post {name}: {error}") from None
        for sentence in document.sentences:
            _complete(sentence, nlp)
        guesses = [sentence.confidence for sentence in document.sentences if sentence.confidence is not None]
        parsed = all(sentence.normalized_tree for sentence in document.sentences)
        draft = draft_of(document, pin=FREE if guesses else WHOLE if parsed else CATEGORY)
        confidence = min(guesses, default=None)
        if pseudonymize:
            name, draft = pseudonyms.name(name), pseudonyms.draft(draft)
            record = _disguised(record, draft) if record and format == "brackets" else None
        if not settings.review and not guesses:
            tagged = all(word.label for word in draft.words)
            draft = replace(draft, validated=FUNCTIONS if parsed else WORDS * tagged)
        if not parsed:
            draft, confidence, _ = reparse(draft, nlp)
        yield Incoming(name, part, with_lemmas(draft, nlp), confidence, format, record)


def _disguised(record: str, draft: Draft) -> str | None:
    """A tree's text over the pseudonymised tokens, provided that they still spell the post."""
    words = [draft.text[start:end] for run in draft.runs for start, end, _ in run.tokens]
    return bracket_records.with_words(record, words) if " ".join(words) == draft.text else None


def _records(source: Source, format: str) -> Iterator[tuple[Document, str | None]]:
    """Each post, with its own text in the formats that can be exported."""
    held = StartedFile(source, list(read_lines(source)))
    if format == "brackets":
        for tree, written in bracket_records.read(list(held.lines), source_name(source)):
            if cleaned := clean(tree):
                document = document_of(cleaned)
                document.sentences[0].tree = cleaned
                yield document, written
        return
    documents = read_documents(held, format=format)
    if format == "jsonl":
        yield from zip(documents, (f"{line}\n" for line in held.lines if line.strip()), strict=True)
    elif format == "conllu":
        record, documents = "", (conllu_document([sentence]) for sentence in read_conllu(held))
        for block in read_blocks(held):
            record += "".join(f"{line}\n" for _, line in block)
            if not all(line.startswith("#") for _, line in block) and (found := next(documents, None)):
                yield found, f"{record}\n"
                record = ""
    else:
        yield from ((document, None) for document in documents)


def _complete(sentence: Sentence, nlp: Pipeline) -> None:
    """Give a sentence words, and its tree over them. Under a tree as typed, each token is one word."""
    if sentence.normalized_tree or (sentence.words and not sentence.tree):
        return
    sentence.words, sentence.normalized_tree = [], sentence.tree
    for at, token in enumerate(sentence.tokens):
        if sentence.tree or token.tag or token.norm is None:
            sentence.words.append(Word(token.norm or token.text, range(at, at + 1), token.tag))
        elif token.norm or not at:
            texts = nlp.tokenizer.cut(token.norm) or [token.text]
            sentence.words += [Word(text, range(at, at + 1)) for text in texts]
        else:  # an empty standard form: the token is read with the one before
            for word in [word for word in sentence.words if word.tokens.stop == at]:
                word.tokens = range(word.tokens.start, at + 1)
    if sentence.tree:
        sentence.normalized_tree = replace(sentence.tree, leaves=tuple(word.text for word in sentence.words))
