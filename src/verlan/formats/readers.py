"""Any annotated file, as trees or as documents."""

from collections.abc import Iterator, Sequence

from verlan.document import Document, Sentence, Word
from verlan.errors import InputError
from verlan.formats import multilexnorm
from verlan.formats.brackets import read_trees
from verlan.formats.conllu import EMPTY, ConlluSentence, read_conllu
from verlan.formats.detect import detect
from verlan.formats.files import Source, source_name
from verlan.formats.iob import read_iob
from verlan.formats.jsonl import read_jsonl
from verlan.formats.layout import lay_out
from verlan.formats.posts import read_posts
from verlan.formats.tagged import read_tagged
from verlan.tree import Tree
from verlan.treebank.clean import category, without_traces


def read_treebank(path: Source, *, format: str | None = None, encoding: str = "utf-8-sig") -> Iterator[Tree]:
    """The trees of a file in any format. Tagged text and CoNLL-U give trees without brackets.

    JSONL gives its trees over the tokens as typed, and ``.posts`` its trees over the standard words.
    """
    format, path = detect(path, format=format, encoding=encoding)
    if format == "brackets":
        yield from read_trees(path)
    elif format == "tagged":
        yield from (entry.tree for entry in read_tagged(path) if entry.tree)
    elif format == "conllu":
        yield from (sentence.tree() for sentence in read_conllu(path))
    else:
        for number, document in enumerate(read_documents(path, format=format), 1):
            for sentence in document.sentences:
                if (tree := tree_of(sentence)) is None:
                    raise InputError.at(source_name(path), f"post {number} has neither trees nor tags")
                yield tree


def read_documents(
    path: Source, *, format: str | None = None, encoding: str = "utf-8-sig"
) -> Iterator[Document]:
    """The posts of a file in any format. Where a format has no posts, each sentence is one."""
    format, path = detect(path, format=format, encoding=encoding)
    if format == "jsonl":
        yield from read_jsonl(path)
    elif format == "posts":
        yield from read_posts(path)
    elif format == "iob2":
        yield from read_iob(path)
    elif format == "multilexnorm":
        yield from map(_document_of_pairs, multilexnorm.read(path))
    elif format == "conllu":
        yield from map(_document_of_conllu, read_conllu(path))
    else:
        trees = map(without_traces, read_treebank(path, format=format))
        yield from (document_of(tree) for tree in trees if tree)


def tree_of(sentence: Sentence) -> Tree | None:
    """A sentence's tree as typed, else its tree over the words, else its tags alone, if it has any."""
    if tree := sentence.tree or sentence.normalized_tree:
        return tree
    tags = tuple(token.tag for token in sentence.tokens if token.tag)
    return (
        Tree(tuple(token.text for token in sentence.tokens), tags)
        if len(tags) == len(sentence.tokens)
        else None
    )


def document_of(tree: Tree) -> Document:
    """A post whose text is the leaves of a tree, with a space between them."""
    text, tokens = lay_out((leaf, True) for leaf in tree.leaves)
    for token, tag in zip(tokens, tree.tags, strict=True):
        token.tag = category(tag)
    return Document(text, [Sentence(tokens, tree=tree if tree.brackets else None)])


def _document_of_pairs(pairs: Sequence[multilexnorm.Pair]) -> Document:
    text, tokens = lay_out((typed, True) for typed, _ in pairs)
    for token, (_, standard) in zip(tokens, pairs, strict=True):
        token.norm = standard
    return Document(text, [Sentence(tokens)], " ".join(standard for _, standard in pairs if standard))


def _document_of_conllu(sentence: ConlluSentence) -> Document:
    """The words of a multiword token are tokens if they are its slices, as in ``don't`` but not in ``du``."""
    pieces: list[tuple[str, bool, Sequence[int]]] = []
    for row, indices in sentence.tokens:
        forms = [sentence.rows[index].form for index in indices]
        if "".join(forms) == row.form:
            pieces += [
                (form, row.space_after and index == indices[-1], [index])
                for form, index in zip(forms, indices, strict=True)
            ]
        else:
            pieces.append((row.form, row.space_after, indices))
    text, tokens = lay_out((form, space) for form, space, _ in pieces)
    tags = [None if tag == EMPTY else tag for tag in sentence.tree().tags]
    words = []
    for position, (_, _, rows) in enumerate(pieces):
        tokens[position].tag = "+".join(filter(None, (tags[index] for index in rows))) or None
        for index in rows:
            form, lemma = sentence.rows[index].form, sentence.rows[index].lemma
            words.append(
                Word(form, range(position, position + 1), tags[index], None if lemma == EMPTY else lemma)
            )
    return Document(text, [Sentence(tokens, words)])
