"""Any annotated file, as trees or as documents."""

from collections.abc import Iterator, Sequence

from verlan.document import Document, Sentence
from verlan.errors import InputError
from verlan.formats import multilexnorm
from verlan.formats.brackets import read_trees
from verlan.formats.conllu import read_conllu
from verlan.formats.conllu_documents import conllu_documents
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
        yield from conllu_documents(read_conllu(path))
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
