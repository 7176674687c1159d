"""A miniature of the data folder: every file of the table of sources, filled with generated sentences."""

import gzip
from pathlib import Path
from random import Random
from typing import NamedTuple

import pytest

from recipes.corpus import Folders
from recipes.labels import key_of
from recipes.sources import IN_PROJECT, table

SENTENCES = 40


class Word(NamedTuple):
    form: str
    tag: str
    upos: str
    features: str = "_"


class Toy(NamedTuple):
    """A language whose sentences are a subject, a verb, an object, perhaps a place, and a full stop."""

    tree: str
    place: str
    kinds: dict[str, tuple[str, ...]]
    """The tag, UPOS, features and words of each kind of word."""
    misspelt: dict[str, str]

    def sentence(self, chance):
        kinds = "dnvdnpdn." if chance.random() < 0.5 else "dnvdn."
        found = (self.kinds[kind] for kind in kinds)
        return [Word(chance.choice(words.split()), *facts) for *facts, words in found]

    def brackets(self, words):
        leaves = [f"({word.tag} {word.form})" for word in words]
        place = self.place.format(*leaves[5:8]) if len(words) > 6 else ""
        return self.tree.format(*leaves[:5], place, leaves[-1])

    def words(self, kind):
        return self.kinds[kind][-1].split()


TOYS = {
    "fr": Toy(
        "(SENT (NP-SUJ {} {}) (VN {}) (NP-OBJ {} {}) {} {})",
        "(PP-MOD {} (NP {} {}))",
        {
            "d": ("DET", "DET", "Number=Sing", "le un mon"),
            "n": ("NC", "NOUN", "Number=Sing", "chat chien bébé frère vélo jardin livre train"),
            "v": ("V", "VERB", "Mood=Ind|VerbForm=Fin", "regarde cherche aime trouve"),
            "p": ("P", "ADP", "_", "dans avec"),
            ".": ("PONCT", "PUNCT", "_", "."),
        },
        {"dans": "ds", "avec": "avc", "bébé": "bebe", "frère": "frere"},
    ),
    "en": Toy(
        "(S (NP-SBJ {} {}) (VP {} (NP {} {}) {}) {})",
        "(PP-LOC {} (NP {} {}))",
        {
            "d": ("DT", "DET", "_", "the that every"),
            "n": ("NN", "NOUN", "Number=Sing", "cat dog baby brother bike garden book train"),
            "v": ("VBZ", "VERB", "Mood=Ind|VerbForm=Fin", "likes finds wants needs"),
            "p": ("IN", "ADP", "_", "near with"),
            ".": (".", "PUNCT", "_", "."),
        },
        {"with": "wit", "that": "dat", "the": "teh", "brother": "brotha"},
    ),
}
ARCS = [(2, "det"), (3, "nsubj"), (0, "root"), (5, "det"), (3, "obj"), (8, "case"), (8, "det"), (3, "obl")]


def text(words, spellings={}):  # noqa: B006
    return " ".join(spellings.get(word.form, word.form) for word in words)


def conllu(toy, words):
    arcs = enumerate(zip(words, [*ARCS[: len(words) - 1], (3, "punct")], strict=True), 1)
    rows = [
        f"{at}\t{word.form}\t{word.form}\t{word.upos}\t{word.tag}\t{word.features}\t{head}\t{label}\t_\t_\n"
        for at, (word, (head, label)) in arcs
    ]
    return f"# text = {text(words)}\n{''.join(rows)}"


def posts(toy, words):
    braces = {standard: f"{{{typed}={standard}}}" for standard, typed in toy.misspelt.items()}
    return f"{text(words, braces)}\n{toy.brackets(words)}\n"


def in_columns(second):
    return lambda toy, words: "".join(f"{text([word], toy.misspelt)}\t{second(word)}\n" for word in words)


WRITERS = {
    "lines": lambda toy, words: text(words),
    "pairs": lambda toy, words: f"{text(words, toy.misspelt)}\t{text(words)}",
    "brackets": lambda toy, words: f"( {toy.brackets(words)})",
    "conllu": conllu,
    "posts": posts,
    "iob2": in_columns(lambda word: "B-MISC" if word.form == "train" else "O"),
    "multilexnorm": in_columns(lambda word: word.form),
}


def dictionaries():
    """The lines of each, by the name of its file."""
    fr, en = TOYS.values()
    codes = {
        "d": ("det", "ms", "ART"),
        "n": ("nc", "ms", "NOM"),
        "v": ("v", "P3s", "VER"),
        "p": ("prep", "", "PRE"),
    }
    french = [(word, *codes[kind]) for kind in codes for word in fr.words(kind)]
    english = [(word, code) for kind, code in zip("dnp", "DNP", strict=True) for word in en.words(kind)]
    return {
        "lefff-3.4.mlex.gz": [f"{word}\t{category}\t{word}\t{code}" for word, category, code, _ in french],
        "lefff-2010-ftb-tags.tsv.gz": ["du\tde\tP+D\t"],
        "Lexique383.txt.gz": [
            "ortho",
            *(f"{word}\t{word}\t{word}\t{category}\tm\ts\t1\t1\t2,5\t3" for word, *_, category in french),
        ],
        "agid-infl.txt.gz": [
            *(f"{word} N: {word}s" for word in en.words("n")),
            *(f"{word[:-1]} V: {word[:-1]}ed | {word[:-1]}ing | {word}" for word in en.words("v")),
        ],
        "moby-pos.txt.gz": [f"{word}\t{code}" for word, code in english],
        "cmudict.dict.gz": ["cat K AE1 T", "that DH AE1 T"],
    }


def write(path, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    content = "".join(f"{line}\n" for line in lines).encode("latin-1" if "Lexique" in path.name else "utf-8")
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)


def write_source(source, pattern, folders):
    """A file in the language of the folder that it is in."""
    root = folders.project if pattern.startswith(IN_PROJECT) else folders.data
    path = root / pattern.removeprefix(IN_PROJECT).replace("*", "all")
    toy, chance = TOYS["en" if "en" in Path(pattern).parts else "fr"], Random(pattern)
    sentences = [toy.sentence(chance) for _ in range(SENTENCES)]
    if source.format == "masc":
        splits = (f"essays/a.mrg\t{split}" for split in ("train\t0\t30", "dev\t30\t35", "test\t35\t40"))
        if path.suffix:
            write(path, ["file\tsplit\tfirst_tree\tend_tree", *splits])
        else:
            write(path / "essays" / "a.mrg", (WRITERS["brackets"](toy, words) for words in sentences))
    elif source.format == "labels":
        # Of posts that the language's first raw corpus is given below.
        labelled = noisy_posts(toy, path.stem)
        marks = (
            [f"{toy.misspelt[w.form]}=>{w.form}" for w in words if w.form in toy.misspelt]
            for words in labelled.values()
        )
        write(
            path.with_suffix(".edits"),
            ("\t".join([key_of(post), *own]) for post, own in zip(labelled, marks, strict=True)),
        )
        write(
            path.with_suffix(".entities"),
            (f"{key_of(post)}\tMISC:0-{post.index(' ')}" for post in list(labelled)[::2]),
        )
    else:
        lines = dictionaries().get(path.name) or [WRITERS[source.format](toy, words) for words in sentences]
        if path.name in ("tweets.txt.gz", "social.txt.gz"):
            lines = [
                *(post for split in ("train", "extra", "test") for post in noisy_posts(toy, split)),
                *lines,
            ]
        write(path, lines)


def noisy_posts(toy, split):
    chance = Random(split)
    return {text(words, toy.misspelt): words for words in (toy.sentence(chance) for _ in range(15))}


@pytest.fixture(scope="session")
def miniature(tmp_path_factory):
    """The folders of the data, and of what would be in the repository. Copy them before changing them."""
    folders = Folders(tmp_path_factory.mktemp("data"), tmp_path_factory.mktemp("project"))
    for source in table().sources.values():
        for pattern in {pattern for patterns in source.files.values() for pattern in patterns}:
            write_source(source, pattern, folders)
    return folders
