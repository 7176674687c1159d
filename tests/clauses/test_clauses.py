"""Clauses from hand-built dependencies, so that no model decides what is tested."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan import Document, InputError, Sentence, Token, UdWord
from verlan.clauses import clauses_of

KINDS = {
    "V": ("VERB", "Mood=Ind|Tense=Pres|VerbForm=Fin"),
    "Vpast": ("VERB", "Mood=Ind|Tense=Past|VerbForm=Fin"),
    "Vimp": ("VERB", "Mood=Imp|Tense=Pres|VerbForm=Fin"),
    "Vcnd": ("VERB", "Mood=Cnd|Tense=Pres|VerbForm=Fin"),
    "inf": ("VERB", "VerbForm=Inf"),
    "ing": ("VERB", "Tense=Pres|VerbForm=Part"),
    "pp": ("VERB", "Tense=Past|VerbForm=Part"),
    "pass": ("VERB", "Tense=Past|VerbForm=Part|Voice=Pass"),
    "aux": ("AUX", "Mood=Ind|Tense=Pres|VerbForm=Fin"),
    "auxpp": ("AUX", "Tense=Past|VerbForm=Part"),
    "N": ("NOUN", ""),
    "P": ("PRON", "Person=3|PronType=Prs"),
    "rel": ("PRON", "PronType=Rel"),
    "wh": ("ADV", "PronType=Int"),
}


def document(language, notation):
    """Each word is ``text=lemma/kind/head/relation``. A kind is a key of `KINDS`, or a UPOS."""
    tokens, words, start = [], [], 0
    for at, item in enumerate(notation.split()):
        form, kind, head, relation = item.split("/")
        text, _, lemma = form.partition("=")
        end = start + len(text)
        upos, features = KINDS.get(kind, (kind, ""))
        tokens.append(Token(text, start, end))
        words.append(
            UdWord(
                text, lemma or text, upos, features, int(head), relation, range(at, at + 1), at, start, end
            )
        )
        start = end + 1
    text = " ".join(token.text for token in tokens)
    return Document(text, [Sentence(tokens, ud_words=words)], language=language)


def clauses(language, notation):
    return clauses_of(document(language, notation))


def triples(found):
    parts = ((clause.subject, clause.predicate, clause.object) for clause in found)
    return "; ".join(" ".join(part.lemma if part else "_" for part in own) for own in parts)


ROLES = {
    "copula": (
        "fr",
        "film/N/3/nsubj est/aux/3/cop nul/ADJ/0/root et/CCONJ/5/cc long/ADJ/3/conj",
        "film nul _; film long _",
    ),
    "shared subject": (
        "fr",
        "Zoé/N/2/nsubj boit/V/0/root et/CCONJ/4/cc dort/V/2/conj",
        "Zoé boit _; Zoé dort _",
    ),
    "own subject": (
        "fr",
        "Zoé/N/2/nsubj boit/V/0/root Léo/N/4/nsubj dort/V/2/conj",
        "Zoé boit _; Léo dort _",
    ),
    "imperative": ("fr", "Zoé/N/2/nsubj dort/V/0/root partez/Vimp/2/conj", "Zoé dort _; _ partez _"),
    "shared object": (
        "en",
        "Al/N/2/nsubj buys/V/0/root and/CCONJ/4/cc sells/V/2/conj cars/N/2/obj",
        "Al buys cars; Al sells cars",
    ),
    "subject control": (
        "en",
        "Al/N/2/nsubj tries/V/0/root to/PART/4/mark run/inf/2/xcomp",
        "Al tries _; Al run _",
    ),
    "object control": ("en", "Al/N/2/nsubj asks/V/0/root Bo/N/2/obj run/inf/2/xcomp", "Al asks Bo; Bo run _"),
    "promise": ("en", "Al/N/2/nsubj promise/V/0/root Bo/N/2/obj run/inf/2/xcomp", "Al promise Bo; Al run _"),
    "recipient control": (
        "fr",
        "Zoé/N/2/nsubj dit=dire/V/0/root à/ADP/4/case Léo/N/2/obl:arg partir/inf/2/xcomp",
        "Zoé dire _; Léo partir _",
    ),
    "attribute": (
        "fr",
        "Zoé/N/2/nsubj trouve/V/0/root film/N/2/obj nul/ADJ/2/xcomp",
        "Zoé trouve film; film nul _",
    ),
    "easy": ("en", "app/N/3/nsubj is/aux/3/cop easy/ADJ/0/root use/inf/3/xcomp", "app easy _; _ use app"),
    "passive": (
        "en",
        "Al/N/3/nsubj:pass is/aux/3/aux:pass seen/pass/0/root by/ADP/5/case Bo/N/3/obl",
        "Bo seen Al",
    ),
    "two passives": (
        "en",
        "Al/N/3/nsubj:pass is/aux/3/aux:pass seen/pass/0/root held/pp/3/conj",
        "_ seen Al; _ held Al",
    ),
    "passive, then active": (
        "en",
        "Al/N/3/nsubj:pass is/aux/3/aux:pass seen/pass/0/root runs/V/3/conj",
        "_ seen Al; Al runs _",
    ),
    "participle": ("fr", "film/N/0/root fait/pass/1/acl par/ADP/4/case Zoé/N/2/obl:agent", "Zoé fait film"),
    "qui": (
        "fr",
        "chat/N/0/root qui/rel/3/nsubj dort/V/1/acl:relcl et/CCONJ/5/cc rêve/V/3/conj",
        "chat dort _; chat rêve _",
    ),
    "que": (
        "fr",
        "film/N/0/root que/rel/4/obj Zoé/N/4/nsubj veut=vouloir/V/1/acl:relcl voir/inf/4/xcomp",
        "Zoé vouloir _; Zoé voir film",
    ),
    "qui, misattached": (
        "fr",
        "voit/V/0/root chat/N/1/obj qui/rel/4/nsubj dort/V/1/advcl",
        "_ voit chat; chat dort _",
    ),
    "that": ("en", "man/N/0/root who/rel/3/nsubj said/V/1/acl:relcl that/PRON/3/obj", "man said that"),
    "no pronoun": ("en", "film/N/0/root Al/N/3/nsubj saw/V/1/acl:relcl", "Al saw film"),
    "the day": ("en", "day/N/0/root Al/N/3/nsubj left/V/1/acl:relcl", "Al left _"),
    "dislocation": ("fr", "frère/N/3/dislocated il/P/3/nsubj dort/V/0/root", "frère dort _"),
    "impersonal": ("fr", "il/P/3/nsubj y/P/3/expl:comp a/V/0/root bug/N/3/obj", "_ a bug"),
    "name and particle": (
        "en",
        "Al/PROPN/3/nsubj Gore/PROPN/1/flat gives/V/0/root it/P/3/obj up/ADP/3/compound:prt",
        "Al Gore gives up it",
    ),
    "no copula": ("fr", "très/ADV/2/advmod content/ADJ/0/root", "_ content _"),
    "no verb": ("fr", "bon/ADJ/2/amod film/N/0/root", ""),
}


@pytest.mark.parametrize(("language", "notation", "wanted"), ROLES.values(), ids=ROLES)
def test_who_does_what(language, notation, wanted):
    assert triples(clauses(language, notation)) == wanted


NEGATIONS = [
    ("fr", "ne/ADV/2/advmod dort/V/0/root pas/ADV/2/advmod", ["ne pas"]),
    ("fr", "dort/V/0/root pas/ADV/1/advmod", ["pas"]),
    ("fr", "dort/V/0/root plus/ADV/1/advmod", ["plus"]),
    ("fr", "dort/V/0/root plus/ADV/1/advmod que/SCONJ/4/case moi/P/2/obl", [False]),
    ("fr", "ne/ADV/3/advmod est/aux/3/cop là/ADV/0/root", [False]),
    ("fr", "est/aux/3/cop plus/ADV/3/advmod cher/ADJ/0/root", [False]),
    ("fr", "ne/ADV/4/advmod est/aux/4/cop plus/ADV/4/advmod cher/ADJ/0/root", ["ne plus"]),
    ("fr", "ne/ADV/2/advmod boit/V/0/root que/ADV/2/advmod ça/P/2/obj", [False]),
    ("fr", "ne/ADV/2/advmod peut=pouvoir/V/0/root dormir/inf/2/xcomp", ["ne", True]),
    ("fr", "veut=vouloir/V/0/root pas/ADV/3/advmod dormir/inf/1/xcomp", ["pas", True]),
    ("fr", "va/V/0/root pas/ADV/1/advmod dormir/inf/1/xcomp", ["pas"]),
    ("fr", "hésite/V/0/root pas/ADV/1/advmod à/ADP/4/mark venir/inf/1/xcomp", ["pas", False]),
    ("fr", "a/V/0/root pas/ADV/3/advmod mal/ADV/5/advmod de/ADP/5/case sous/N/1/obj", [False]),
    ("fr", "voit/V/0/root truc/N/1/obj pas/ADV/4/advmod cher/ADJ/2/amod", [False]),
    ("fr", "personne/PRON/2/nsubj dort/V/0/root", ["personne"]),
    ("fr", "personne/N/2/nsubj dort/V/0/root", [False]),
    ("fr", "voit/V/0/root aucun/DET/3/det chat/N/1/obj", ["aucun"]),
    ("fr", "part/V/0/root sans/ADP/3/mark payer/inf/1/advcl", [False, "sans"]),
    ("fr", "part/V/0/root sans/ADP/3/case sac/N/1/obl:mod", [False]),
    ("en", "do/aux/3/aux n't=not/PART/3/advmod eat/inf/0/root or/CCONJ/5/cc drink/inf/3/conj", ["not", True]),
    ("en", "is/aux/3/cop not/PART/3/advmod big/ADJ/0/root but/CCONJ/5/cc good/ADJ/3/conj", ["not", False]),
    ("en", "decided/V/0/root not/PART/4/advmod to/PART/4/mark go/inf/1/xcomp", [False, "not"]),
    ("en", "is/aux/4/cop not/PART/4/advmod only/ADV/4/advmod big/ADJ/0/root", [False]),
]


@pytest.mark.parametrize(("language", "notation", "wanted"), NEGATIONS)
def test_negation(language, notation, wanted):
    assert [one.negated and (one.negation or True) for one in clauses(language, notation)] == wanted


@pytest.mark.parametrize(
    ("language", "notation", "wanted"),
    [
        ("fr", "a=avoir/aux/2/aux:tense bu/pp/0/root mangé/pp/2/conj", ["past indicative"] * 2),
        ("fr", "est=être/aux/2/aux:pass bu/pass/0/root", ["present indicative"]),
        ("fr", "a=avoir/aux/3/aux:tense été=être/auxpp/3/aux:pass bu/pass/0/root", ["past indicative"]),
        ("fr", "va/V/0/root boire/inf/1/xcomp", ["future indicative"]),
        ("fr", "va/Vimp/0/root boire/inf/1/xcomp", ["present imperative"] * 2),
        ("fr", "vient/V/0/root de/ADP/3/mark boire/inf/1/xcomp", ["past indicative"]),
        ("fr", "boirait/Vcnd/0/root", ["present conditional"]),
        ("fr", "boire/inf/0/root", ["None None"]),
        ("en", "'ll=will/aux/2/aux go/inf/0/root", ["future indicative"]),
        ("en", "would/aux/2/aux go/inf/0/root", ["present conditional"]),
        ("en", "is=be/aux/2/aux going/ing/0/root to/PART/4/mark win/inf/2/xcomp", ["future indicative"]),
        ("en", "tried/Vpast/0/root win/inf/1/xcomp", ["past indicative"] * 2),
    ],
)
def test_tense_and_mood(language, notation, wanted):
    assert [f"{one.tense} {one.mood}" for one in clauses(language, notation)] == wanted


@pytest.mark.parametrize(
    ("language", "notation", "wanted"),
    [
        ("fr", "tu/P/2/nsubj sais/V/0/root il/P/4/nsubj dort/V/2/ccomp ?/PUNCT/2/punct", [True, False]),
        (
            "fr",
            "il/P/2/nsubj pleut/V/0/root tu/P/4/nsubj viens/V/2/parataxis ??/PUNCT/2/punct",
            [False, True],
        ),
        ("fr", "viens/V/0/root -tu/P/1/nsubj", [True]),
        ("fr", "dit/V/0/root -il/P/1/nsubj", [False]),
        ("fr", "pourquoi/wh/3/advmod tu/P/3/nsubj ris/V/0/root", [True]),
        ("fr", "est/V/0/root -ce/P/1/nsubj que/SCONJ/5/mark tu/P/5/nsubj ris/V/1/ccomp", [True]),
        ("en", "attached/pass/0/root is/aux/1/aux:pass it/P/1/nsubj:pass", [False]),
        ("en", "can/aux/3/aux you/P/3/nsubj come/inf/0/root", [True]),
        ("en", "you/P/3/nsubj can/aux/3/aux come/inf/0/root", [False]),
        ("en", "never/ADV/4/advmod will/aux/4/aux I/P/4/nsubj come/inf/0/root", [False]),
    ],
)
def test_questions(language, notation, wanted):
    assert [one.question for one in clauses(language, notation)] == wanted


def test_a_clause_has_its_phrases_their_places_and_its_parent():
    post = document(
        "fr",
        "le/DET/2/det chat/N/9/nsubj noir/ADJ/2/amod et/CCONJ/5/cc Zoé/PROPN/2/conj qui/rel/7/nsubj "
        "rit/V/5/acl:relcl lui/P/10/iobj vont/V/0/root donner/inf/9/xcomp un/DET/12/det os/N/10/obj",
    )
    relative, main = clauses_of(post)
    parts = main.subject, main.predicate, main.object, main.recipient
    assert [part.text for part in parts] == ["le chat noir et Zoé", "donner", "un os", "lui"]
    assert all(post.text[part.start : part.end] == part.text for part in parts)
    assert (main.subject.conjuncts, main.relation, main.parent, main.governor) == (
        ("Zoé",),
        "root",
        None,
        None,
    )
    assert (relative.subject.text, relative.relation, relative.parent) == ("Zoé", "acl:relcl", 1)


def test_a_language_with_no_table_has_what_dependencies_alone_tell(toy_language):
    assert triples(clauses(str(toy_language), ROLES["qui"][1])) == ROLES["qui"][2]


def test_what_is_missing_is_named(fr):
    with pytest.raises(InputError, match="dependencies"):
        clauses_of(fr("il dort", until="tag"))
    with pytest.raises(InputError, match="language="):
        clauses(None, "dort/V/0/root")


WORDS = 'ne pas plus va est -ce que qui ? de vouloir have to " il y a'.split()  # noqa: SIM905
RELATIONS = "nsubj obj conj xcomp ccomp acl:relcl advcl aux aux:pass cop det flat parataxis advmod".split()  # noqa: SIM905


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data(), st.sampled_from(["fr", "en"]), st.permutations(range(1, 9)))
def test_any_tree_gives_well_formed_clauses(data, language, order):
    def pick(choices):
        return data.draw(st.sampled_from(choices))

    heads = {word: pick(order[:at]) if at else 0 for at, word in enumerate(order)}
    post = document(
        language,
        " ".join(f"{pick(WORDS)}/{pick(list(KINDS))}/{heads[at]}/{pick(RELATIONS)}" for at in range(1, 9)),
    )
    found = clauses_of(post)
    for rank, clause in enumerate(found):
        assert clause.parent != rank and clause.parent in (None, *range(len(found)))
        for part in filter(None, (clause.subject, clause.predicate, clause.object)):
            assert post.text[part.start : part.end] == part.text


def test_a_deep_sentence_needs_no_recursion():
    chain = " ".join(f"vouloir/inf/{head}/xcomp" for head in range(2, 3000))
    assert clauses("fr", f"Zoé/N/2/nsubj veut/V/0/root {chain}")[-1].subject.text == "Zoé"


def test_typed_posts_give_the_clauses_of_their_standard_words(fr, en, assert_rate):
    examples = [
        (fr, "jadore les chats", "moi adorer chat", False),
        (fr, "je recommande pas cet assureur", "moi recommander assureur", True),
        (fr, "le colis a été volé par un voisin", "voisin voler colis", False),
        (fr, "ce film est pas terrible", "film terrible _", True),
        (en, "i dont like cats", "I like cat", True),
        (en, "the cake was eaten by my dog", "dog eat cake", False),
    ]
    found = [clauses_of(nlp(post)) for nlp, post, *_ in examples]
    answers = [(triples(own), any(clause.negated for clause in own)) for own in found]
    assert_rate(zip(answers, [one[2:] for one in examples], strict=True), 0.8)
