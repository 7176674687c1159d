"""An engine's corrections of spelling, dictated to an engine that is otherwise the shipped one."""

import pytest

import verlan
from verlan.engine import Correction
from verlan.engine.edits import UNDO
from verlan.normalize.arbiter import verdict


class Proofreading:
    """Gives each word the edits that are listed for it, and records what it reads."""

    def __init__(self, engine, edits):
        self.engine, self.edits, self.read = engine, edits, []
        self.layers = engine.layers | {"spelling"}

    def analyse(self, requests, layers):
        self.read += [" ".join(request.words) for request in requests]
        analyses = self.engine.analyse(requests, set(layers) - {"spelling"})
        if "spelling" not in layers:
            return analyses
        return [
            one._replace(corrections=self.corrections(own))
            for one, own in zip(analyses, requests, strict=True)
        ]

    def corrections(self, request):
        return [
            Correction(at, edit, confidence)
            for at, word in enumerate(request.words)
            for edit, confidence in self.edits.get(word, {}).items()
        ]


def by_encoder(disputes):
    """An arbiter that takes the encoder at its word."""
    verdicts = []
    for dispute in disputes:
        _, *shares = (one.by_encoder for one in dispute.readings)
        verdicts.append(verdict(dispute, [max(1 - sum(shares), 0), *shares]))
    return verdicts


@pytest.fixture
def load(fr, monkeypatch):
    def load(edits, arbiter=by_encoder, **options):
        nlp = verlan.load("fr", **options)
        nlp.engine, nlp.lexicon = Proofreading(fr.engine, edits), fr.lexicon
        if not {"rules", "keep"} & set(options):
            nlp.normalizer = fr.normalizer
        monkeypatch.setattr(nlp.normalizer, "arbiter", arbiter)
        return nlp

    return load


def token(document, text):
    return next(token for sentence in document.sentences for token in sentence.tokens if token.text == text)


@pytest.mark.parametrize(
    ("edits", "text", "expected"),
    [
        ({"chat": {">s": 0.9}}, "@lou le chat dort", "@lou le chats dort"),
        ({"chat": {">s": 0.3}}, "le chat dort", "le chat dort"),
        ({"chat": {">s": 0.45, "t>mp": 0.5}}, "le chat dort", "le champ dort"),
        ({"chat": {">z": 0.9, "x>s": 0.9, UNDO: 0.9}}, "le chat dort", "le chat dort"),
        ({"zorglub": {"Aa": 0.9}}, "voici zorglub", "voici Zorglub"),
        ({"ma": {"a>'a": 0.9}}, "voici ma table", "voici m'a table"),
        ({"le": {"e>'": 0.9}}, "voici le chat", "voici l'chat"),
        ({"suis": {"s>t": 0.9}}, "jsuis ici", "je suit ici"),
        ({"je": {UNDO: 0.9}, "suis": {UNDO: 0.9}}, "jsuis ici", "jsuis ici"),
        ({"fièvre": {"èvre>evre": 0.9}}, "bcp de fievre", "beaucoup de fievre"),
        ({"Paris": {"aa": 0.9}}, "jsuis à paris", "je suis à paris"),
        ({"Chat": {">s": 0.9}}, "voici monsieur Chat", "voici monsieur Chat"),
        ({"g": {">ars": 0.9}}, "250 g de sucre", "250 g de sucre"),
        ({"even": {"even>éden": 0.9}}, "trop fatigué, i cant even", "trop fatigué, i cant even"),
        ({"gout": {"ut>ût": 0.9}}, "le gout du pain", "le gout du pain"),
    ],
)
def test_a_correction_is_made_if_it_is_likely_and_allowed(load, edits, text, expected):
    nlp = load(edits)
    for options in ({"until": "normalize"}, {"until": "tag"}, {"layers": "dependencies"}, {}):
        document = nlp(text, **options)
        assert document.normalized == expected
    (sentence,) = document.sentences
    assert "".join(sentence.normalized_tree.leaves).replace(" ", "") == expected.replace(" ", "")
    assert all((one.change is None) == (one.norm == one.text) for one in sentence.tokens)


def test_a_correction_has_a_kind_a_confidence_and_alternatives(load):
    chat = token(load({"chat": {">s": 0.7, "t>mp": 0.2}}, alternatives=2)("le chat dort"), "chat")
    assert chat.change == ("homophone", 0.7)
    assert [one.text for one in chat.alternatives] == ["champ", "chat"]
    assert [one.confidence for one in chat.alternatives] == pytest.approx([0.2, 0.1], abs=0.01)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "beaucoup pour le chats chez Zorglub"),
        ({"min_confidence": 0.75}, "beaucoup pour le chat chez Zorglub"),
        ({"changes": ["no-case"]}, "beaucoup pour le chats chez zorglub"),
        ({"changes": ["homophone"]}, "bcp pour le chats chez zorglub"),
        ({"keep": ["chat", "chez zorglub"]}, "beaucoup pour le chat chez zorglub"),
        ({"normalize": False}, "bcp pour le chat chez zorglub"),
        ({"noisiness_threshold": 1000}, "bcp pour le chat chez zorglub"),
    ],
)
def test_options_hold_for_corrections(load, options, expected):
    nlp = load({"chat": {">s": 0.7}, "zorglub": {"Aa": 0.8}}, **options)
    assert nlp("bcp pour le chat chez zorglub").normalized == expected


def test_the_shipped_arbiter_weighs_the_lattice_against_the_encoder(load, fr):
    arbiter = fr.normalizer.arbiter
    assert (
        load({"chat": {">s": 0.3, "t>mp": 0.4}}, arbiter)("les chat dorment").normalized
        == "les chats dorment"
    )
    assert load({"chat": {"t>mp": 0.55}}, arbiter)("le chat dort").normalized == "le chat dort"


def test_a_dispute_has_the_readings_of_both_models(load):
    found = []
    load({"chat": {">s": 0.3, "t>mp": 0.4}}, lambda disputes: found.extend(disputes) or [])("le chat dort")
    (dispute,) = found
    shares = {one.text: one.by_encoder for one in dispute.readings}
    assert shares == pytest.approx({"chat": 0.3, "chats": 0.3, "champ": 0.4})
    assert dispute.readings[0].is_drafted and dispute.readings[0].searched > 0.5


def test_readings_that_differ_only_in_capitals_add_up(load):
    fievre = token(load({"fièvre": {"Aa": 0.45, UNDO: 0.2}})("bcp de fievre"), "fievre")
    assert (fievre.norm, fievre.change) == ("Fièvre", ("accent", 0.8))


def test_a_model_with_no_arbiter_is_not_proofread(load):
    nlp = load({"chat": {">s": 0.9}}, None)
    assert nlp("le chat dort", until="normalize").normalized == "le chat dort" and nlp.engine.read == []
    assert load({}, None, changes=["accent"])("bcp de fievre").normalized == "bcp de fièvre"


def test_shouting_that_is_to_be_kept_is_corrected_in_capitals(load):
    nlp = load({"chat": {">s": 0.9}}, changes=["no-case"])
    assert nlp("REGARDE LE CHAT QUI DORT").normalized == "REGARDE LE CHATS QUI DORT"


def test_a_token_that_the_user_cut_keeps_its_words_when_a_change_is_undone(load):
    nlp = load({"l'": {UNDO: 0.9}, "école": {UNDO: 0.9}})
    assert [word.text for word in nlp("voici l'ecole", tokenized=True).sentences[0].words] == [
        "voici",
        "l'",
        "ecole",
    ]


def test_a_users_rule_wins_over_a_correction(load, tmp_path):
    (tmp_path / "rules.txt").write_text("matou -> chat\nle chien -> un chien\n", encoding="utf-8")
    nlp = load({"chat": {UNDO: 0.99}, "chien": {">s": 0.99}}, rules=[tmp_path / "rules.txt"])
    assert nlp("le matou et le chien").normalized == "le chat et un chien"


@pytest.mark.parametrize(
    ("edit", "word", "again"),
    [(">s", "chats", []), ("Aa", "Chat", []), ("t>ntons", "chantons", ["le chantons dort"])],
)
def test_a_sentence_is_read_again_only_if_a_corrected_word_cannot_keep_its_tag(load, edit, word, again):
    nlp = load({"chat": {edit: 0.9}, "beaucoup": {UNDO: 0.1}})
    corrected, _ = nlp.batch(["le chat dort", "bcp de pain"])
    assert nlp.engine.read == ["le chat dort", "beaucoup de pain", *again]
    assert corrected.sentences[0].tree.leaves == ("le", "chat", "dort")
    assert [one.text for one in corrected.sentences[0].ud_words] == ["le", word, "dort"]
