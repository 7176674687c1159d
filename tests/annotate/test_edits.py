"""Edits, re-parsing and differences: examples, then properties over random runs of edits."""

from contextlib import suppress
from itertools import combinations, pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verlan.annotate import edit_phrases, edit_words
from verlan.annotate.actions import Edit, apply
from verlan.annotate.adjudication import Comparison
from verlan.annotate.documents import Projector, draft_of
from verlan.annotate.draft import CATEGORY, FREE, WHOLE, Draft
from verlan.annotate.edit_phrases import select
from verlan.annotate.reparse import reparse
from verlan.annotate.scheme import Scheme
from verlan.errors import InputError
from verlan.formats.jsonl import from_json, to_json
from verlan.languages import load_language
from verlan.treebank.clean import category

SIMPLE = (
    "il voit le chat de Zoé",
    "(SENT (VN (CLS-SUJ il) (V voit)) (NP-OBJ (DET le) (NC chat)) (PP-MOD (P de) (NP (NPP Zoé))))",
)
NOISY = (
    "{jvois=je vois} {c a dire=c'est-à-dire} le chat 👩🏾‍🚀 parce que {qil=qu'il} dort",
    "(SENT (VN (CLS-SUJ je) (V vois)) (COORD (CC c'est-à-dire) (NP (DET le) (NC chat))) (FRAG (I 👩🏾‍🚀)))",
    "(SENT (Ssub (CS parce_que) (Ssub (CS qu') (Sint (VN (CLS-SUJ il) (V dort))))))",
)
ANY_LABEL = Scheme({"tag": [], "phrase": [], "function": []}, "SENT")


@pytest.fixture(scope="module")
def edit(nlp):
    def run(draft, action, start=0, end=None, scheme=ANY_LABEL, **fields):
        request = Edit(revision=0, action=action, start=start, end=end or start + 1, **fields)
        return apply(draft, request, scheme, nlp).draft

    return run


def shape(draft):
    """The phrases and words, without tags."""
    words = [word.text for word in draft.words]
    for label, start, end, _ in reversed(draft.phrases):
        words[start] = f"({label} {words[start]}"
        words[end - 1] += ")"
    return " ".join(words)


def tokens(draft):
    return [draft.text[start:end] for run in draft.runs for start, end, _ in run.tokens]


@pytest.mark.parametrize(
    ("action", "fields", "expected"),
    [
        ("left", {"phrase": 3}, "(SENT (VN il voit) (NP-OBJ le chat (PP-MOD de (NP Zoé))))"),
        ("attach", {"phrase": 3, "parent": 2}, "(SENT (VN il voit) (NP-OBJ le chat (PP-MOD de (NP Zoé))))"),
        ("right", {"start": 1}, "(SENT (VN il) (NP-OBJ voit le chat) (PP-MOD de (NP Zoé)))"),
        ("up", {"phrase": 4}, "(SENT (VN il voit) (NP-OBJ le chat) (PP-MOD de) (NP Zoé))"),
        ("up", {"start": 5}, "(SENT (VN il voit) (NP-OBJ le chat) (PP-MOD de Zoé))"),
        ("delete_phrase", {"phrase": 2}, "(SENT (VN il voit) le chat (PP-MOD de (NP Zoé)))"),
        ("relabel", {"phrase": 2, "text": "AP"}, "(SENT (VN il voit) (AP-OBJ le chat) (PP-MOD de (NP Zoé)))"),
        ("function", {"phrase": 2}, "(SENT (VN il voit) (NP le chat) (PP-MOD de (NP Zoé)))"),
        (
            "add_phrase",
            {"start": 3, "end": 6, "text": "X"},
            "(SENT (VN il voit) le (X chat (PP-MOD de (NP Zoé))))",
        ),
        (
            "add_phrase",
            {"phrase": 4, "text": "X"},
            "(SENT (VN il voit) (NP-OBJ le chat) (PP-MOD de (X (NP Zoé))))",
        ),
        (
            "add_phrase",
            {"start": 5, "text": "X"},
            "(SENT (VN il voit) (NP-OBJ le chat) (PP-MOD de (NP (X Zoé))))",
        ),
        (
            "add_phrase",
            {"phrase": 0, "text": "X"},
            "(SENT (X (VN il voit) (NP-OBJ le chat) (PP-MOD de (NP Zoé))))",
        ),
        ("split_sentence", {"start": 4}, "(SENT (VN il voit) (NP-OBJ le chat)) (SENT (PP-MOD de (NP Zoé)))"),
        (
            "cut_tokens",
            {"start": 3, "text": "ch at"},
            "(SENT (VN il voit) (NP-OBJ le ch at) (PP-MOD de (NP Zoé)))",
        ),
        ("join_tokens", {"start": 2, "end": 4}, "(SENT (VN il voit) (NP-OBJ le chat) (PP-MOD de (NP Zoé)))"),
        (
            "respell",
            {"start": 1, "text": "l'a vu"},
            "(SENT (VN il l' a vu) (NP-OBJ le chat) (PP-MOD de (NP Zoé)))",
        ),
    ],
)
def test_an_edit_keeps_the_rest_of_the_tree(drafted, edit, action, fields, expected):
    assert shape(edit(drafted(*SIMPLE), action, **fields)) == expected


@pytest.mark.parametrize(
    ("action", "fields", "cause"),
    [
        ("attach", {"start": 0, "parent": 3}, "branches would cross"),
        ("attach", {"phrase": 2, "parent": 3}, "inside itself"),
        ("attach", {"phrase": 1, "parent": 5}, "another sentence"),
        ("up", {"phrase": 1}, "already under the top"),
        ("delete_phrase", {}, "select a phrase"),
        ("relabel", {"phrase": 99, "text": "NP"}, "no such phrase"),
        ("relabel", {"start": -1, "text": "NC"}, "no such words"),
        ("relabel", {"text": "N C)"}, "cannot be a label"),
        ("add_phrase", {"text": ""}, "cannot be a label"),
        ("add_phrase", {"start": 4, "end": 8, "text": "NP"}, "two sentences"),
        ("split_sentence", {"start": 1}, "between two of its tokens"),
        ("cut_tokens", {"start": 4, "text": "chien"}, "never altered"),
        ("cut_tokens", {"start": 5, "text": "👩 🏾‍🚀"}, "cut an emoji"),
        ("respell", {"text": " | "}, "at least one word"),
        ("join_tokens", {"start": 4}, "at least two"),
    ],
)
def test_an_impossible_edit_says_why(drafted, edit, action, fields, cause):
    with pytest.raises(InputError, match=cause):
        edit(drafted(*NOISY), action, **fields)


@pytest.mark.parametrize(
    ("standard", "norm", "words"),
    [
        ("qu'il", "qu'il", ["qu'", "il"]),
        ("chat_noir", "chat noir", ["chat noir"]),
        ("parce | que", "parce que", ["parce", "que"]),
        ("un chat_noir", "un chat noir", ["un", "chat noir"]),
    ],
)
def test_standard_forms(drafted, edit, standard, norm, words):
    run = edit(drafted(*SIMPLE), "respell", 3, text=standard).runs[3]
    assert (run.norm, [word.text for word in run.words]) == (norm, words)


def test_token_edits(drafted, edit):
    draft = drafted(*NOISY)
    assert tokens(edit(draft, "cut_tokens", 6, text="parce que"))[7:9] == ["parce", "que"]
    assert edit(draft, "cut_tokens", 6, text="parce_que").content == draft.content
    parted = edit(draft, "cut_tokens", 7, text="q il")
    assert (tokens(parted)[-3:], parted.words) == (["q", "il", "dort"], draft.words)
    joined = edit(draft, "join_tokens", 2)
    assert (tokens(joined)[1], joined.words) == ("c a dire", draft.words)
    assert shape(edit(draft, "as_typed", 0, 3)).startswith("(SENT (VN jvois) (COORD c a dire (NP le chat))")


@pytest.mark.parametrize(
    ("text", "spaced", "normalized"),
    [("lamusique", "la musique", "la musique"), ("jour2", "jour 2", "jour 2"), ("ok!", "ok !", "ok!")],
)
def test_the_normalized_post_has_the_words_of_a_split_token(drafted, edit, text, spaced, normalized):
    draft = edit(
        drafted(f"oui {text} oui", f"(SENT (I oui) (NC {text}) (I oui))"), "cut_tokens", 1, text=spaced
    )
    assert PROJECTOR(draft).normalized == f"oui {normalized} oui"


@pytest.mark.parametrize("text", ["il court 10km", "peut-être qu'il viendra-t-il:)"])
def test_what_the_tokenizer_cuts_by_itself_gains_no_space(nlp, text):
    assert PROJECTOR(draft_of(nlp(text))).normalized == nlp(text).normalized


@pytest.mark.parametrize("rest", ["", " (AP (ADJ cuites))"])
def test_joined_words_leave_no_phrase_that_started_among_them(drafted, edit, rest):
    tree = f"(SENT (VN (V vois)) (NP-OBJ (DET les) (NC pommes) (PP (P de) (NP (NC terre){rest}))))"
    finished = edit(drafted(f"vois les pommes de terre{rest and ' cuites'}", tree), "finish")
    joined = edit(finished, "join_tokens", 2, 5)
    assert [node.label for node in joined.phrases if node.pin] == [
        "SENT",
        "VN",
        "NP-OBJ",
        *["AP"] * bool(rest),
    ]
    assert (joined.words[2].text, joined.words[2].pin) == ("pommes de terre", FREE)


def test_a_retagged_word_loses_its_function_and_its_lemma(drafted, edit):
    draft = edit(edit(drafted(*SIMPLE), "finish"), "lemma", text="lui")
    assert edit(draft, "relabel", text="CLS").words[0] == ("il", "CLS-SUJ", WHOLE, "lui")
    assert edit(draft, "reparse").words[0].lemma == "lui"
    retagged = edit(draft, "relabel", text="NC")
    assert retagged.words[0] == edit(retagged, "reparse").words[0] == ("il", "NC", CATEGORY, None)


def test_a_reparse_keeps_every_attachment(drafted, edit):
    draft = drafted(
        "Paul mange la soupe et dort chez lui",
        "(SENT (NP-SUJ (NPP Paul)) (VN (V mange)) (NP-OBJ (DET la) (NC soupe)) "
        "(COORD (CC et) (VN (V dort)) (PP-MOD (P chez) (NP (PRO lui)))))",
    )

    def parent(draft, start, end, label):
        own = [at for at, node in enumerate(draft.phrases) if node.bare == (label, start, end)]
        return draft.phrases[edit_phrases.ancestors(draft, select(draft, start, end, *own[:1]))[-1]].bare

    children = [(at, at + 1, None) for at in range(8)] + [(*draft.phrases[at][1:3], at) for at in range(1, 8)]
    tried = 0
    for (start, end, phrase), action in product(children, ("left", "up", "right")):
        with suppress(InputError):
            attached = edit(draft, action, start, end, phrase=phrase)
            child = start, end, phrase and draft.phrases[phrase].bare.label
            assert parent(edit(attached, "reparse"), *child) == parent(attached, *child)
            tried += 1
    assert tried > 20


def test_splitting_then_joining_sentences_gives_the_tree_back(drafted, edit):
    draft = drafted(*SIMPLE)
    assert edit(edit(draft, "split_sentence", 4), "join_sentences", 4).content == draft.content


def test_a_reparse_keeps_corrections_with_labels_that_the_model_lacks(drafted, edit):
    draft = edit(drafted(*SIMPLE), "relabel", 2, text="NEW")
    draft = edit(draft, "add_phrase", 1, 3, text="ODD-ROLE")
    draft = edit(edit(draft, "delete_phrase", phrase=len(draft.phrases) - 1), "reparse")
    assert draft.words[2].label == "NEW"
    assert ("ODD-ROLE", 1, 3, WHOLE) in draft.phrases
    assert draft.phrases[0][:3] == ("SENT", 0, 6)
    assert ("NP", 5, 6) not in [node.bare for node in draft.phrases]


def test_a_reparse_fills_in_what_is_not_pinned(drafted, edit, nlp):
    bare = drafted("il voit le chat", "(SENT (NC il) (NC voit) (NC le) (NC chat))")
    assert (
        list(edit(bare, "reparse").trees())
        == [nlp(bare.text).sentences[0].normalized_tree]
        != list(bare.trees())
    )


def test_validating_trees_adds_functions_and_no_phrase(drafted, edit, dictate):
    dictate("(SENT (VN (CLS-SUJ il) (V voit)) (NP-OBJ (DET le) (NC chat)))")
    draft = drafted("il voit le chat", "(SENT (CLS il) (V voit) (NP (DET le) (NC chat)))")
    validated = edit(draft, "validate", layer=2)
    assert (shape(validated), validated.validated) == ("(SENT il voit (NP-OBJ le chat))", 2)


def test_a_finished_post_that_breaks_the_scheme_is_unfinished_again(drafted, edit):
    finished = edit(drafted(*SIMPLE), "finish")
    assert edit(finished, "delete_phrase", phrase=2).validated == 3
    topless = edit(finished, "delete_phrase", phrase=0)
    assert topless.validated == 1
    with pytest.raises(InputError, match="needs one SENT"):
        edit(topless, "finish")


def test_an_attachment_is_one_difference(drafted, edit):
    first = drafted(*SIMPLE)
    second = edit(edit(first, "left", phrase=3), "relabel", 5, text="NC")
    second = edit(second, "cut_tokens", 1, text="vo it")
    second = edit(second, "lemma", 4, text="chatte")
    comparison = Comparison(first, second, "SENT")
    assert [found.kind for found in comparison.differences] == ["tokens", "phrase", "lemma", "tag"]
    own = edit(first, "relabel", 5, text="ET")
    assert [one.decision for one in comparison.disputes(own)] == [None, None, None, "own"]
    assert comparison.decide(first, 2, 1).words[3].lemma == "chatte"


@pytest.mark.parametrize(("top", "label"), [("SENT", "SENT"), (None, "S")])
def test_each_sentence_break_is_decided_by_itself(drafted, top, label):
    text, clauses = "il dort on mange tu pars", ["(V il) (V dort)", "(V on) (V mange)", "(V tu) (V pars)"]
    whole = drafted(text, f"({label} {' '.join(clauses)})")
    cut = drafted(text, *(f"({label} {clause})" for clause in clauses))
    comparison = Comparison(whole, cut, top)
    assert [found.breaks for found in comparison.differences[:2]] == [[8], [17]]
    mixed = comparison.decide(comparison.decide(whole, 0, 0), 1, 1)
    for number in comparison.undecided(mixed):
        mixed = comparison.decide(mixed, number, int(comparison.differences[number].characters[0] == 17))
    assert shape(mixed) == f"({label} il dort on mange) ({label} tu pars)"


STEPS = st.lists(st.tuples(st.integers(0, 12), *[st.integers(0, 40)] * 3), max_size=10)


def scramble(draft, steps):
    """Edits chosen by numbers. Those that are refused are passed over."""
    for kind, one, other, third in steps:
        start = one % len(draft.words)
        phrase = other % len(draft.phrases) if draft.phrases and third % 2 else None
        label = ["NP", "PP-MOD", "Sint", "ODD"][third // 2 % 4]
        with suppress(InputError):
            draft = one_edit(draft, kind, select(draft, start, start + 1 + other % 3, phrase), third, label)
    return draft


def one_edit(draft, kind, chosen, number, label):
    runs = draft.runs[draft.runs_over(chosen.start, chosen.end)]
    typed = "".join(draft.text[runs[0].start : runs[-1].end].split())
    cut = number % len(typed)
    return [
        lambda: edit_phrases.add_phrase(draft, chosen, label, "SENT"),
        lambda: edit_phrases.relabel(draft, chosen, label if chosen.phrase is not None else "ADV"),
        lambda: edit_phrases.set_function(draft, chosen, "OBJ"),
        lambda: edit_phrases.delete_phrase(draft, chosen),
        lambda: edit_phrases.attach(draft, chosen, number // 2 % (len(draft.phrases) + 1)),
        lambda: edit_phrases.attach(
            draft, chosen, edit_phrases.neighbour(draft, chosen, ["left", "up", "right"][number % 3])
        ),
        lambda: edit_phrases.toggle_pins(draft, chosen, 1 + number % 3),
        lambda: edit_words.respell(
            draft, chosen, " ".join(["le", "chat", "dort"][: 1 + number % 3]), str.split
        ),
        lambda: edit_words.as_typed(draft, chosen),
        lambda: edit_words.join_tokens(draft, chosen, lambda _: "word"),
        lambda: edit_words.cut_tokens(draft, chosen, f"{typed[:cut]} {typed[cut:]}", lambda _: "word"),
        lambda: edit_words.split_sentence(draft, chosen.start),
        lambda: edit_words.join_sentences(draft, draft.sentences[-1][0], "SENT"),
    ][kind]()


def assert_sound(draft):
    assert "".join("".join(tokens(draft)).split()) == "".join(draft.text.split())
    assert all(token == token.strip() != "" for token in tokens(draft))
    assert all(word.text and word.label for word in draft.words)
    assert set(draft.breaks) <= set(draft.firsts) and all(i < j for i, j in draft.sentences)
    assert all(node.start < node.end <= draft.sentence_of(node.start)[1] for node in draft.phrases)
    assert not any(one.crosses(*other[1:3]) for one, other in combinations(draft.phrases, 2))
    assert all((a.start, -a.end) <= (b.start, -b.end) for a, b in pairwise(draft.phrases))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(steps=STEPS)
def test_any_edits_leave_a_tree_that_can_be_stored_and_exported(drafted, steps):
    draft = scramble(drafted(*NOISY), steps)
    assert_sound(draft)
    assert Draft.load(draft.text, draft.dump()) == draft
    assert draft_of(from_json(to_json(PROJECTOR(draft)))).content == draft.content


PROJECTOR = Projector(load_language("fr"))


@settings(derandomize=True, deadline=None, max_examples=60)
@given(steps=STEPS)
def test_every_pin_survives_a_reparse(drafted, nlp, steps):
    draft = scramble(drafted(*NOISY), steps)
    again = reparse(draft, nlp).draft
    assert_sound(again)

    def pins(parts):
        return [(one.label if one.pin == WHOLE else category(one.label), at) for one, at in parts if one.pin]

    for parts in (
        lambda d: zip(d.words, range(99), strict=False),
        lambda d: ((n, n[1:3]) for n in d.phrases),
    ):
        assert pins(parts(again)) == pins(parts(draft))
    assert not {node.bare for node in again.phrases if not node.pin} & draft.rejected


@settings(derandomize=True, deadline=None, max_examples=300)
@given(one=STEPS, other=STEPS, top=st.sampled_from(["SENT", None]), random=st.randoms(use_true_random=False))
def test_differences_can_be_taken_in_any_order_and_any_mixture(drafted, one, other, top, random):
    sides = [scramble(drafted(*NOISY), steps) for steps in (one, other)]
    comparison = Comparison(*sides, top)
    numbers = list(range(len(comparison.differences)))
    assert bool(numbers) == (sides[0].content != sides[1].content)
    draft, choices = sides[0], [random.choice([0, 1]) for _ in numbers]
    random.shuffle(numbers)
    for number in numbers:
        draft = comparison.decide(draft, number, choices[number])
        assert_sound(draft)
    assert [dispute.decision for dispute in comparison.disputes(draft)] == choices
    if top and not any(map(ANY_LABEL.problems, sides)):
        assert not ANY_LABEL.problems(draft)  # or else it could not be finished
    for side in (1, 0):
        for number in numbers:
            draft = comparison.decide(draft, number, side)
        assert draft.content == sides[side].content
