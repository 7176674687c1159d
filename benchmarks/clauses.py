"""Clauses from raw sentences, against those of the gold trees of Sequoia and EWT.

python -m benchmarks.clauses DATA_DIR [--split dev] [--only parsed rules] [--model FOLDER]

Both sides of `parsed` use the same rules, so it measures what the parser costs. `rules` checks the rules
themselves: on EWT's gold trees, against the subjects and objects of its enhanced dependencies.
"""

from argparse import Namespace
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import verlan
from benchmarks.arguments import parser_for
from benchmarks.sets import UNIVERSAL, Rows, table
from verlan import Document, Sentence, Token, UdWord
from verlan.clauses import Clause, Constituent, clauses_of
from verlan.formats.conllu import ConlluSentence, read_conllu

NAMES = {"fr": "Sequoia", "en": "EWT"}
Place = Callable[[Constituent | None], int | None]

FACTS: dict[str, Callable[[Clause, Place], object]] = {
    "Predicate": lambda clause, place: True,
    "Subject": lambda clause, place: place(clause.subject),
    "Object": lambda clause, place: place(clause.object),
    "All three": lambda clause, place: (place(clause.subject), place(clause.object)),
    "Negated": lambda clause, place: clause.negated or None,
    "Passive": lambda clause, place: clause.voice == "passive" or None,
    "Tense": lambda clause, place: clause.tense,
    "Question": lambda clause, place: clause.question or None,
}
"""What each score compares. A clause for which it is ``None`` states no such fact."""
_ENHANCED = {
    "nsubj": "subject",
    "nsubj:xsubj": "subject",
    "obl:agent": "subject",
    "obj": "object",
    "nsubj:pass": "object",
    "nsubj:pass:xsubj": "object",
}


def gold_document(gold: ConlluSentence, lang: str) -> Document:
    text, end, tokens, words = gold.text, 0, [], []
    for at, (surface, indices) in enumerate(gold.tokens):
        start = text.index(surface.form, end)
        end = start + len(surface.form)
        tokens.append(Token(surface.form, start, end))
        rows = gold.rows[indices.start : indices.stop]
        is_spelled_out = "".join(row.form for row in rows) == surface.form
        for row in rows:
            place = (start, start := start + len(row.form)) if is_spelled_out else (start, end)
            analysis = row.lemma, row.upos, row.feats, int(row.head), row.deprel
            words.append(UdWord(row.form, *analysis, range(at, at + 1), at, *place))
    return Document(text, [Sentence(tokens, ud_words=words)], language=lang)


def facts(documents: Iterable[Document]) -> Iterator[tuple[str, int, object, object]]:
    """A word is known by its first character, since the two sides may cut words differently."""
    for number, document in enumerate(documents):
        for clause in clauses_of(document):
            words = document.sentences[clause.sentence].ud_words

            def place(part: Constituent | None, words: list[UdWord] = words) -> int | None:
                return part and words[part.head].start

            for name, fact in FACTS.items():
                if (value := fact(clause, place)) is not None:
                    yield name, number, place(clause.predicate), value


def scores(gold: set[tuple], found: set[tuple], names: Iterable[str]) -> Iterator[tuple[object, ...]]:
    wanted, given, right = (Counter(fact[0] for fact in own) for own in (gold, found, gold & found))
    for name in names:
        shares = (
            (right[name], given[name]),
            (right[name], wanted[name]),
            (2 * right[name], given[name] + wanted[name]),
        )
        yield name, wanted[name], *(100 * part / whole if whole else None for part, whole in shares)


def parsed(options: Namespace, lang: str, gold: list[ConlluSentence]) -> Rows:
    nlp = verlan.load(options.model or lang, engine=options.engine, layers="dependencies")
    wanted = set(facts(gold_document(one, lang) for one in gold))
    yield from scores(wanted, set(facts(nlp.pipe(one.text for one in gold))), FACTS)


def rules(options: Namespace, lang: str, gold: list[ConlluSentence]) -> Rows:
    """Participles are left out: enhanced dependencies give no subject to an ``acl`` or an ``advcl``."""
    wanted, found = set(), set()
    for number, sentence in enumerate(gold):
        edges = [(row.id, *edge.partition(":")[::2]) for row in sentence.rows for edge in row.deps.split("|")]
        bare = {
            row.id
            for row in sentence.rows
            if row.deprel in ("acl", "advcl")
            and not any(one.head == row.id and "subj" in one.deprel for one in sentence.rows)
        }
        wanted |= {
            (_ENHANCED[relation].title(), number, head, word)
            for word, head, relation in edges
            if relation in _ENHANCED
            and head not in bare
            and head.isdigit()
            and sentence.rows[int(word) - 1].deprel != "conj"
        }
        for clause in clauses_of(gold_document(sentence, lang)):
            for role in ("subject", "object"):
                if (part := getattr(clause, role)) and (head := str(clause.predicate.head + 1)) not in bare:
                    found.add((role.title(), number, head, str(part.head + 1)))
    yield from scores(wanted, found, ("Subject", "Object")) if wanted else ()


def main() -> None:
    tables = {"parsed": parsed, "rules": rules}
    parser = parser_for(__doc__, "lang", "split", "engine", tables=tables)
    parser.add_argument("--model", help="a model folder, with one --lang")
    options = parser.parse_args()
    paths = {
        lang: options.data_dir / UNIVERSAL[lang].format(split=options.split) for lang in options.languages
    }
    gold = {lang: list(read_conllu(path)) for lang, path in paths.items()}
    for name in options.only:
        rows = ((NAMES[lang], *row) for lang in gold for row in tables[name](options, lang, gold[lang]))
        table(["Treebank", "Fact", "In the gold", "Precision", "Recall", "F1"], rows, name)


if __name__ == "__main__":
    main()
