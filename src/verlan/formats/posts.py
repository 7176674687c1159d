"""The ``.posts`` treebank format: a post with its corrections in braces, then a tree for each sentence."""

import re
from collections.abc import Iterator, Sequence
from io import StringIO
from typing import NamedTuple

from verlan.document import Document, Sentence, Token, Word
from verlan.errors import InputError
from verlan.formats.brackets import parse_tree
from verlan.formats.files import Source, read_blocks, source_name
from verlan.tree import Tree
from verlan.treebank.clean import category

Lines = Sequence[tuple[int, str]]

_CORRECTION = re.compile(r"\{([^{}=]*)=([^{}]*)\}")
_TYPED_TOKEN = re.compile(r"(?:[cçdjklmnstz]|(?:jus|lors|puis|quoi)?qu)['’](?=\w)|\S+", re.IGNORECASE)


class _Correction(NamedTuple):
    """A stretch in braces: its characters in the typed text and in the standard form, and its column."""

    typed: range
    standard: range
    column: int


def read_posts(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[Document]:
    """The posts of a file, with their tokens, words and trees over the words."""
    for lines in post_blocks(path, encoding=encoding):
        yield parse_post(lines, source_name(path))


def post_blocks(path: Source, *, encoding: str = "utf-8-sig") -> Iterator[Lines]:
    """The numbered lines of each post, less comments."""
    for block in read_blocks(path, encoding=encoding):
        if lines := [(number, line) for number, line in block if not f"{line} ".startswith("# ")]:
            yield lines


def parse_post(lines: Lines, source: str) -> Document:
    """One post from its block of numbered lines."""
    number, marked = lines[0]
    if len(lines) == 1:
        raise InputError.at(source, "a post needs its text on one line, then a line for each tree", number)
    post = _Post(marked.rstrip(), source, number)
    sentences = [post.next_sentence(parse_tree(line, source=source, line=at), at) for at, line in lines[1:]]
    if rest := post.standard[post.position :].strip():
        raise InputError.at(source, f"no tree has leaves for the end of the post: {rest[:40]!r}", number)
    return Document(post.typed, sentences, normalized=post.standard)


class _Post:
    """A post's two spellings, and a cursor that the leaves of its trees move along the standard one."""

    def __init__(self, marked: str, source: str, line: int) -> None:
        self.source, self.line = source, line
        self.corrections: list[_Correction] = []
        """Those that the cursor has not passed, the next one last."""
        self.position = 0
        self.shift = 0
        """How much longer the typed text is than the standard form, up to the cursor."""
        typed, standard = StringIO(newline=""), StringIO(newline="")
        done = 0
        for match in _CORRECTION.finditer(marked):
            before, old, new = marked[done : match.start()], match[1].strip(), match[2].strip()
            if not old or not new:
                raise InputError.at(source, f"{match[0][:40]} has an empty side", line, match.start() + 1)
            places = _append(typed, before, old), _append(standard, before, new)
            self.corrections.append(_Correction(*places, match.start() + 1))
            done = match.end()
        self.typed, self.standard = typed.getvalue() + marked[done:], standard.getvalue() + marked[done:]
        self.corrections.reverse()

    def next_sentence(self, tree: Tree, line: int) -> Sentence:
        """The tokens and words under the next tree."""
        sentence = Sentence([], normalized_tree=tree)
        inside: range | None = None  # the tokens of the correction that the cursor is in
        for leaf, tag in zip(tree.leaves, tree.tags, strict=True):
            start, end = self._spell(leaf, line)
            text = self.standard[start:end]
            if not self.corrections or end <= self.corrections[-1].standard.start:
                tokens = range(len(sentence.tokens), len(sentence.tokens) + 1)
                sentence.tokens.append(Token(text, start + self.shift, end + self.shift, norm=text))
            else:
                typed, standard, column = self.corrections[-1]
                if start < standard.start or end > standard.stop:
                    cause = f"a brace cuts the word {text!r}; put the whole word inside the braces"
                    raise InputError.at(self.source, cause, self.line, column)
                tokens = inside = inside or self._add_typed_tokens(sentence.tokens)
                if end == standard.stop:
                    self.corrections.pop()
                    self.shift, inside = typed.stop - standard.stop, None
            sentence.words.append(Word(text, tokens, category(tag)))
        if inside:
            column = self.corrections[-1].column
            raise InputError.at(self.source, "a sentence ends inside these braces", self.line, column)
        return sentence

    def _add_typed_tokens(self, tokens: list[Token]) -> range:
        typed, standard, _ = self.corrections[-1]
        first = len(tokens)
        for match in _TYPED_TOKEN.finditer(self.typed, typed.start, typed.stop):
            tokens.append(Token(match[0], *match.span(), norm=""))
        tokens[first].norm = self.standard[standard.start : standard.stop]
        return range(first, len(tokens))

    def _spell(self, leaf: str, line: int) -> tuple[int, int]:
        """Move the cursor over a leaf. A leaf's ``_`` is an underscore, white space or nothing."""
        start = self._skip_space(self.position)
        end = start
        for character in "".join(leaf.split()):
            if character == "_":
                end += self.standard.startswith("_", end)
                continue
            end = self._skip_space(end)
            if not self.standard.startswith(character, end):
                end = start
                break
            end += 1
        if end == start:
            ahead = self.standard[start : start + 30]
            found = f"goes on with {ahead!r}" if ahead else "has ended"
            raise InputError.at(self.source, f"the next leaf is {leaf!r}, but the post {found}", line)
        self.position = end
        return start, end

    def _skip_space(self, position: int) -> int:
        while self.standard[position : position + 1].isspace():
            position += 1
        return position


def _append(text: StringIO, before: str, stretch: str) -> range:
    """Where `stretch` stands, once it is written after `before`."""
    text.write(before + stretch)
    return range(text.tell() - len(stretch), text.tell())
