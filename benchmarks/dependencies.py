"""Universal Dependencies from raw text: accuracy, confidence, validity, and agreement with the other layers.

python -m benchmarks.dependencies DATA_DIR [--split dev] [--engine NAME] [--model-fr FOLDER] [--only TABLE]

Each gold sentence is given as one post, and words are matched by their characters. A token that is no
sequence of its words, such as `du`, counts once. LAS ignores subtypes, features must all be right, and lemmas
are compared in lower case. "Ordinary words" leaves out links, mentions, hashtags, RT and punctuation, on
which treebanks differ. Sentences with HTML escapes are left out. `verlan eval` has CoNLL 2018's measures.

`--spacy-fr` and `--spacy-en` score spaCy's accuracy and arguments instead. Its English has no UD relations.
"""

import re
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import verlan
from benchmarks.arguments import analyser_of, parser_for, pipeline_of
from benchmarks.consistency import CONTRADICTIONS, contradictions, failing_posts
from benchmarks.core_arguments import argument_matches
from benchmarks.raw_text import detokenize_french
from benchmarks.sets import HELD_OUT, TREEBANKS, UNIVERSAL, Rows, posts, table, trees
from verlan.document import Document
from verlan.evaluate.dependencies import spelled
from verlan.evaluate.layers import rows_of
from verlan.evaluate.ruler import Span, squeezed
from verlan.evaluate.scores import Matches, percent
from verlan.formats.conllu import ConlluSentence, read_conllu
from verlan.formats.conllu_documents import conllu_document

TWEEBANK = "Tweebank, ordinary words"
SETS = {
    "fr": {
        "Sequoia": UNIVERSAL["fr"],
        "GSD": "fr/ud/fr_gsd-ud-{split}.conllu.gz",
        "ParisStories": "fr/ud/fr_parisstories-ud-{split}.conllu.gz",
    },
    "en": {"EWT": UNIVERSAL["en"], TWEEBANK: "en/tweebank/{split}.conllu.gz"},
}
_NOT_ORDINARY = re.compile(r"([@#]|http).*|RT|[\W_]*")


class Scored(NamedTuple):
    """What is compared of a word."""

    arc: tuple[Span | None, str]
    upos: str
    features: str
    lemma: str


def by_place(sentences: Sequence[ConlluSentence]) -> dict[Span, Scored]:
    """The first word at each place. Places count characters other than white space."""
    words: dict[Span, Scored] = {}
    end = 0
    for sentence in sentences:
        places: list[Span | None] = [None]
        for token, own in sentence.tokens:
            forms = [sentence.rows[at].form for at in own]
            are_slices = "".join(forms) == token.form
            for form in forms if are_slices else [token.form]:
                places += [(end, end := end + len(squeezed(form)))] * (1 if are_slices else len(own))
        for place, row in zip(places[1:], sentence.rows, strict=True):
            arc = places[int(row.head)], row.deprel.partition(":")[0]
            words.setdefault(place, Scored(arc, row.upos, row.feats, row.lemma.lower()))
    return words


@cache
def parsed(nlp: verlan.Pipeline, path: str) -> list[tuple[ConlluSentence, Document]]:
    gold = [one for one in read_conllu(path) if not re.search(r"&#?\w+;", one.text)]
    return list(zip(gold, nlp.pipe(one.text for one in gold), strict=True))


def treebanks(options: Namespace, lang: str) -> Iterator[tuple[str, list[tuple[ConlluSentence, Document]]]]:
    for name, pattern in SETS[lang].items():
        yield name, parsed(analyser_of(options, lang), options.data_dir / pattern.format(split=options.split))


def accuracy(options: Namespace, lang: str) -> Rows:
    for name, pairs in treebanks(options, lang):
        sizes, right = [0, 0], [0] * len(Scored._fields)
        for sentence, post in pairs:
            text, (gold, found) = spelled(sentence), (by_place([sentence]), by_place(rows_of(post)))
            for side, words in enumerate((gold, found)):
                for start, end in list(words) if name == TWEEBANK else ():
                    if _NOT_ORDINARY.fullmatch(text[start:end]):
                        del words[start, end]
                sizes[side] += len(words)
            for place in gold.keys() & found.keys():
                right = [
                    count + (a == b) for count, a, b in zip(right, gold[place], found[place], strict=True)
                ]
        figures = [Matches(*sizes, count).f1 for count in right]
        yield name, *([*figures[:2], None, None] if name == TWEEBANK else figures)


def arguments(options: Namespace, lang: str) -> Rows:
    if lang == "fr":
        gold = trees(options.data_dir, TREEBANKS[lang]["FSMB"], options.split)
        found = analyser_of(options, lang).pipe(map(detokenize_french, gold))
        matches = argument_matches(zip(gold, found, strict=True))
        yield "FSMB", matches.precision, matches.recall, matches.f1


def confidence(options: Namespace, lang: str) -> Rows:
    """Over the words that gold cuts alike, less punctuation. Derived relations have no confidence."""
    for name, pairs in treebanks(options, lang):
        outcomes = []
        for sentence, post in pairs:
            gold = conllu_document([sentence])
            wanted = dict(_arcs(gold)) if gold.text == post.text else {}
            sure = (word.confidence for one in post.sentences for word in one.ud_words)
            for (word, arc), claimed in zip(_arcs(post), sure, strict=True):
                if claimed is not None and word in wanted and wanted[word][1] != "punct":
                    outcomes.append((claimed, arc == wanted[word]))
        if outcomes:
            surest = [right for claimed, right in outcomes if claimed >= 0.9]
            means = (percent(sum(column), len(outcomes)) for column in zip(*outcomes, strict=True))
            yield name, *means, percent(len(surest), len(outcomes)), percent(sum(surest), len(surest))


def _arcs(post: Document) -> Iterator[tuple[object, tuple[object, str]]]:
    for sentence in post.sentences:
        places = [None, *((word.start, word.end) for word in sentence.ud_words)]
        for at, word in enumerate(sentence.ud_words, 1):
            yield (
                (places[at], places[at] == places[at - 1]),
                (places[word.head], word.deprel.partition(":")[0]),
            )


@cache
def real_posts(nlp: verlan.Pipeline, data_dir: str, count: int) -> list[Document]:
    return list(nlp.pipe(posts(data_dir, nlp.language.code, count)))


def validity(options: Namespace, lang: str) -> Rows:
    documents = real_posts(pipeline_of(options, lang), options.data_dir, options.posts)
    faults = failing_posts(documents, lang).values()
    failing = (sum(min(own.values()) <= level for own in faults) for level in (3, 5))
    commonest = Counter(test for own in faults for test in own).most_common(3)
    passing = (percent(len(documents) - count, len(documents)) for count in failing)
    yield lang, len(documents), *passing, ", ".join(test for test, _ in commonest) or None


def consistency(options: Namespace, lang: str) -> Rows:
    yield lang, *contradictions(real_posts(pipeline_of(options, lang), options.data_dir, options.posts), lang)


TABLES = {
    "accuracy": (accuracy, ["From raw text", "LAS", "UPOS", "Features", "Lemmas"]),
    "arguments": (arguments, ["Subjects and objects", "Precision", "Recall", "F1"]),
    "confidence": (confidence, ["Arcs", "Claimed", "Right", "Claimed at 0.9 or more", "Right among those"]),
    "validity": (validity, ["Real posts", "Posts", "Pass level 3", "Pass level 5", "Commonest faults"]),
    "consistency": (consistency, ["Contradictions on real posts, %", *CONTRADICTIONS]),
}


def main() -> None:
    parser = parser_for(
        __doc__, "lang", "split", "engine", "model-fr", "model-en", "spacy-fr", "spacy-en", tables=TABLES
    )
    parser.add_argument("--posts", type=int, default=HELD_OUT, help="how many real posts to check")
    options = parser.parse_args()
    for name in options.only:
        rows, header = TABLES[name]
        table(header, (row for lang in options.languages for row in rows(options, lang)))


if __name__ == "__main__":
    main()
