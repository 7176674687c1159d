"""Pass rates of the shipped dependencies and entities, on model-written posts that no training sees."""

import re

import pytest

import verlan

ARCS = {
    "fr": {
        "jadore ce resto mais les serveurs sont pa aimables": "adorer obj resto, aimable nsubj serveur",
        "ma soeur a acheter une voiture hier": "acheter nsubj soeur, acheter obj voiture",
        "le film que ta vu est tro long": "long nsubj film, film acl:relcl voir, long cop être",
        "mdr le chien veut manger mes frites": "vouloir xcomp manger, manger obj frite",
        "on part a la mer si il fait beau": "partir advcl faire, mer case à",
        "Le colis a été volé par un voisin.": "voler nsubj:pass colis, voler obl:agent voisin",
    },
    "en": {
        "my sister bought a new car yesterday lol": "buy nsubj sister, buy obj car, car amod new",
        "the movie u picked is sooo long": "long nsubj movie, movie acl:relcl pick, long cop be",
        "im gonna eat pizza and watch tv": "eat obj pizza, eat conj watch",
        "cant sleep cuz the dog keeps barking": "sleep advcl keep, keep xcomp bark",
        "The parcel was stolen by a neighbour.": "steal nsubj:pass parcel, steal obl:agent neighbour",
    },
}
"""For each post: the lemma of a head, a relation, and the lemma of the dependent."""
NAMES = {
    "fr": [
        "demain je vais a [LOC marseille] avec [PER julien]",
        "la [ORG sncf] a encore supprimé mon train pour [LOC Lille]",
        "[PER mbappé] va quitter le [ORG psg] c sur",
        "jai regardé [MISC Star Wars] toute la nuit",
        "[PER Marie Dubois] travaille chez [ORG Renault] depuis dix ans.",
        "il pleut encore et jai pas de parapluie",
        "@lou tu viens ce soir ? #soiree",
    ],
    "en": [
        "flying to [LOC chicago] with [PER sarah] tmrw",
        "[ORG Google] just bought another startup in [LOC Berlin]",
        "omg [PER taylor swift] is coming to [LOC london]",
        "watching [MISC Star Wars] again tonight",
        "its raining again and i forgot my umbrella",
        "@lou are you coming tonight? #party",
    ],
}
SHORT = {
    "fr": ["Le chat dort.", "Marie mange.", "Mon voisin ronfle", "Léo ment !", "La soupe refroidit."],
    "en": ["The cat sleeps.", "Mary eats.", "My neighbour snores", "Leo lies!", "The soup boils."],
}
_NAME = re.compile(r"\[(\w+) (.+?)\]")

languages = pytest.mark.parametrize("code", ["fr", "en"])


def arcs_of(post):
    for words in (sentence.ud_words for sentence in post.sentences):
        yield from (f"{words[one.head - 1].lemma} {one.deprel} {one.lemma}" for one in words if one.head)


@languages
def test_most_arcs_are_found(code, assert_rate):
    results = []
    for post, wanted in zip(verlan.load(code).pipe(ARCS[code]), ARCS[code].values(), strict=True):
        found = list(arcs_of(post))
        results += [(arc if arc in found else found, arc) for arc in wanted.split(", ")]
    assert_rate(results, 0.75)


@languages
def test_most_posts_have_exactly_their_names(code, assert_rate):
    posts = verlan.load(code).pipe(_NAME.sub(r"\2", marked) for marked in NAMES[code])
    found = ([(one.label, one.text) for own in post.sentences for one in own.entities] for post in posts)
    assert_rate(zip(found, map(_NAME.findall, NAMES[code]), strict=True), 0.7)


@languages
def test_a_very_short_sentence_keeps_its_verb(code, assert_rate):
    sentences = (post.sentences[0] for post in verlan.load(code).pipe(SHORT[code]))
    roots = ([word.upos for word in one.ud_words if not word.head] for one in sentences)
    assert_rate([(root, ["VERB"]) for root in roots], 0.8)
