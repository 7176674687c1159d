"""French Universal Dependencies sentences, cut into words and tagged as Sequoia's trees are (FTB-UC)."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from verlan.formats.conllu import ConlluSentence, Row
from verlan.languages.spelling import canonical
from verlan.tree import Tree, split_label

_LONGEST_COMPOUND = 6
_PLAIN = {
    "ADP": "P",
    "CCONJ": "CC",
    "INTJ": "I",
    "NOUN": "NC",
    "PROPN": "NPP",
    "PUNCT": "PONCT",
    "SCONJ": "CS",
}
_SUBJECT_CLITICS = {"je", "j'", "tu", "il", "ils", "on", "c'", "ç'", "l'on"}
_OBJECT_CLITICS = {"me", "m'", "te", "t'", "le", "la", "les", "l'", "leur", "y", "en"}
_CLITIC_OR_STRONG = {"elle", "elles", "nous", "vous", "lui", "ce"}
_QUEL = {"quel", "quelle", "quels", "quelles"}
_ASKING_ADVERBS = {"comment", "pourquoi", "combien", "quand", "où"}
_MONTHS = {"janvier", "février", "mars", "avril", "mai", "juin", "juillet", "août", "septembre", "octobre"}
_MONTHS |= {"novembre", "décembre"}
# Words that the phrase-structure treebanks tag one way, whatever Universal Dependencies makes of them.
_FIXED = dict.fromkeys(("oui", "non", "ouais", "ok", "bref", "etc", "etc."), "ADV")
_FIXED |= {"voilà": "V", "voici": "V", "%": "NC", "€": "NC", "$": "NC"}


def word_tag(row: Row, rows: Sequence[Row]) -> str:
    """The FTB-UC tag of one syntactic word among those of its sentence."""
    word, features, relation = canonical(row.form).lower(), row.features, row.deprel.partition(":")[0]
    following = rows[int(row.id) :][:1]
    if word in _FIXED:
        return _FIXED[word]
    if word in _QUEL:
        return "DETWH" if row.upos == "DET" else "ADJWH"
    if word in ("tout", "toute", "tous", "toutes") and row.upos == "DET" and following:
        return "ADJ" if following[0].upos in ("DET", "PRON") else "DET"
    if len(word) > 2 and word.endswith("-") and row.upos in ("ADV", "ADJ", "X"):
        return "PREF"
    match row.upos:
        case "VERB" | "AUX":
            return _verb_tag(features)
        case "PRON":
            return _pronoun_tag(word, row, rows)
        case "NUM":
            return _number_tag(row, rows)
        case "ADV" if word in _ASKING_ADVERBS:
            return "PROREL" if features.get("PronType") == "Rel" else "ADVWH"
        case "ADV" if word in ("donc", "puis", "sinon") and relation == "cc":
            return "CC"
        case "ADJ" | "ADV" | "DET":
            return row.upos
        case "SYM" | "X" if not any(character.isalnum() for character in word):
            return "CC" if relation == "cc" else "PONCT"
        case "X":
            return "ET" if row.form.islower() else "NPP"
    return _PLAIN.get(row.upos, "NC")


def _verb_tag(features: Mapping[str, str]) -> str:
    if features.get("VerbForm") == "Part":
        return "VPR" if features.get("Tense") == "Pres" else "VPP"
    if features.get("VerbForm") == "Inf":
        return "VINF"
    return {"Imp": "VIMP", "Sub": "VS"}.get(features.get("Mood", ""), "V")


def _pronoun_tag(word: str, row: Row, rows: Sequence[Row]) -> str:
    kind = row.features.get("PronType")
    if kind in ("Rel", "Int"):
        return "PROREL" if kind == "Rel" else "PROWH"
    inverted, word = word.startswith("-"), word.removeprefix("-t-").removeprefix("-")
    subject = "subj" in row.deprel
    if word in ("se", "s'"):
        return "CLR"
    if word in _SUBJECT_CLITICS or (subject and word == "t'"):
        return "CLS"
    if word in _CLITIC_OR_STRONG and not inverted:
        following = rows[int(row.id) :][:1]
        before_verb = any(after.upos in ("VERB", "AUX", "PRON") or after.lemma == "ne" for after in following)
        governed = any(other.head == row.id and other.deprel == "case" for other in rows)
        if governed or not before_verb or row.deprel.startswith("dislocated"):
            return "PRO"
        if word in ("ce", "lui") and subject != (word == "ce"):
            return "PRO"
    if word in _CLITIC_OR_STRONG and (subject or word in ("ce", "elle", "elles")):
        return "CLS"
    if word in _OBJECT_CLITICS or word in _CLITIC_OR_STRONG or inverted:
        return "CLR" if word not in ("y", "en") and _is_reflexive(word, row, rows) else "CLO"
    return "PRO"


def _is_reflexive(word: str, row: Row, rows: Sequence[Row]) -> bool:
    subjects = {"me": ("je", "j'"), "m'": ("je", "j'"), "te": ("tu",), "t'": ("tu",)}.get(word, (word,))
    return (
        "Reflex" in row.features
        or row.deprel in ("expl:pv", "expl:pass")
        or any(
            other.head == row.head and "subj" in other.deprel and other.form.lower() in subjects
            for other in rows
        )
    )


def _number_tag(row: Row, rows: Sequence[Row]) -> str:
    position, head = int(row.id), int(row.head)
    if any(after.form.lower() in _MONTHS for after in rows[position:][:1]):
        return "ADJ"
    if row.deprel == "nummod" and head > position:
        return "ADJ" if any(other.head == row.head and other.deprel == "det" for other in rows) else "DET"
    if len(row.form) == 4 and row.form.isdigit():
        return "NC"
    return "ADJ" if head == position - 1 and rows[head - 1].upos in ("NOUN", "PROPN") else "PRO"


def usual_compounds(trees: Sequence[Tree]) -> dict[str, str]:
    """The usual tag of each compound that the trees write as one word more often than as several."""
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    apart: Counter[str] = Counter()
    for tree in trees:
        for leaf, tag in zip(tree.leaves, tree.tags, strict=True):
            if "_" in leaf:
                tags[canonical(leaf).lower()][split_label(tag)[0]] += 1
    for tree in trees:
        for start in range(len(tree)):
            apart.update(compound for compound, _ in _runs(tree.leaves, start) if compound in tags)
    return {
        word: counts.most_common(1)[0][0] for word, counts in tags.items() if counts.total() > apart[word]
    }


def _runs(words: Sequence[str], start: int) -> Iterable[tuple[str, int]]:
    """The runs of two or more words from `start`, longest first, spelled as compounds, with their ends."""
    for end in range(min(start + _LONGEST_COMPOUND, len(words)), start + 1, -1):
        yield "_".join(words[start:end]).lower().replace("’", "'").replace("'_", "'"), end


def tagged_tree(sentence: ConlluSentence, compounds: Mapping[str, str]) -> Tree:
    """The sentence with its contractions whole, its compounds joined, and FTB-UC tags."""
    words, tags = [], []
    for token, parts in sentence.tokens:
        rows = [sentence.rows[part] for part in parts]
        words.append(token.form)
        if len(rows) == 1:
            tags.append(word_tag(rows[0], sentence.rows))
        else:
            tags.append("P+PRO" if rows[-1].upos == "PRON" else "DET" if rows[0].upos == "DET" else "P+D")
    leaves, leaf_tags = [], []
    start = 0
    while start < len(words):
        tag, end = next(
            ((compounds[run], end) for run, end in _runs(words, start) if run in compounds),
            (tags[start], start + 1),
        )
        if tags[start : start + 2] == ["DET", "DET"] and words[start].lower() == "de":  # de la, de l'
            tag, end = "DET", start + 2
        leaves.append("_".join(words[start:end]))
        leaf_tags.append(tag)
        start = end
    return Tree(tuple(leaves), tuple(leaf_tags))
