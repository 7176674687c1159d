"""What the shipped models decide. Retraining moves single outputs, so only rates and floors are tested.

`PAPER` is from Seddah et al. (2012), sections 2 to 5.
"""

import re
from pathlib import Path

import pytest

from verlan.evaluate.normalization import word_errors

PAPER = [
    ("demain c'est l'ete", "demain c'est l'été"),
    ("il est oqp ce soir", "il est occupé ce soir"),
    ("je sé pas", "je sais pas"),
    ("tous mes examen son normaux", "tous mes examens sont normaux"),
    ("Joli !!!!!", "Joli !!!!!"),
    ("c'est superrrrrrrrr", "c'est super"),
    ("ce film est N U L", "ce film est nul"),
    ("c vrai", "c'est vrai"),
    ("il ni a pa de place", "il n'y a pas de place"),
    ("je crois qil dort", "je crois qu'il dort"),
    ("jen veux encore", "j'en veux encore"),
    ("il ma dit non", "il m'a dit non"),
    ("c'est beau lamour", "c'est beau l'amour"),
    ("ils non pas compris", "ils n'ont pas compris"),
    ("pt que les choses ont changé depuis ?", "peut-être que les choses ont changé depuis ?"),
    (
        "lol vu que 2-3 smaine apres qd j'ai su que j'étais enceinte jetai de 3 semaine....",
        "lol vu que 2-3 semaines après quand j'ai su que j'étais enceinte j'étais de 3 semaines....",
    ),
    (
        "car je ne me senté pa désiré, pa aimé, pa bel du cou, g t pa grd chose en fet.",
        "car je ne me sentais pas désiré, pas aimé, pas belle du coup, j'étais pas grand chose en fait.",
    ),
    (
        "sa fé o moins 6 mois qe les preliminaires sont sauté c a dire qil yen a presk pa",
        "ça fait au moins 6 mois que les préliminaires sont sautés c'est-à-dire qu'il y en a presque pas",
    ),
]
FRENCH = [
    ("g t pa grd chose en fet :(", "j'étais pas grand chose en fait :("),
    ("je c pa si c vrai", "je sais pas si c'est vrai"),
    ("sa mère dit que sa va", "sa mère dit que ça va"),
    ("superrrrrr", "super"),
    ("N U L", "nul"),
    ("j ai pas vu qu il pleuvait", "j'ai pas vu qu'il pleuvait"),
    ("j'ai essayer de dormir", "j'ai essayé de dormir"),
    ("je vais mangé", "je vais manger"),
    ("on va a marseille", "on va à Marseille"),
    ("JE SUIS DEJA PARTI A LYON", "je suis déjà parti à Lyon"),
    ("Sa marche bien", "Ça marche bien"),
    ("bonne soirée, a dem1 #bonnenuit", "bonne soirée, à demain #bonnenuit"),
    ("une histoire incroybale", "une histoire incroyable"),
]
ENGLISH = [
    ("cooool", "cool"),
    ("im gonna eat alot", "I'm going to eat a lot"),
    ("wheres ur dog", "where's your dog"),
    ("i think ur right", "I think you're right"),
    ("which bus goes to leeds", "which bus goes to Leeds"),
    ("WHICH BUS GOES TO LEEDS", "which bus goes to Leeds"),
    ("i dont think its a good idea", "I don't think it's a good idea"),
    ("the dog lost its ball", "the dog lost its ball"),
    ("c u 2morrow", "see you tomorrow"),
    ("we were walkin home", "we were walking home"),
    ("idk why its not workin today", "idk why it's not working today"),
    ("its way to hot", "it's way too hot"),
    ("i hope your feeling better", "I hope you're feeling better"),
    ("their is no way", "there is no way"),
    ("this is better then that", "this is better than that"),
    ("i think were done here", "I think we're done here"),
    ("a B I G deal", "a big deal"),
    ("please rt this", "please retweet this"),
]
UNCHANGED = [
    ("fr", "Zoé teste PyTorch chez Doctolib"),
    ("fr", "wesh la meuf lol"),
    ("fr", "Je t'<3"),
    ("fr", "Le procès a lieu à Paris, où son avocat l’a rejoint."),
    ("fr", "Le PS et la CGT ont signé l'accord de l'Etat."),
    ("fr", "A 14 heures, cet évènement a pris fin."),
    ("fr", "Ils ont perdu tous les paris."),
    ("fr", "@qil voir https://example.org/pa/ete #jtm"),
    ("fr", "i think that we can do this for you"),
    ("en", "The colour of the neighbour's door was my favourite."),
    ("en", "They were ill, and the well had run dry."),
    ("en", "Vitamin C is sold in the US."),
    ("en", "The bank lost its A rating and its so-called friends."),
    ("en", "your right hand is over there"),
    ("fr", "il faut connaitre le gout de cet évènement lol"),
    ("fr", "Il parait que le maitre cèdera l'ile en aout."),
    ("en", "lol omg that selfie"),
    ("en", "rt @someone : good news"),
]


KINDS = {
    "deja": "accent",
    "jai faim": "apostrophe",
    "troooop bien": "stretching",
    "N U L": "spaced",
    "bcp de monde": "abbreviation",
    "sa va": "homophone",
    "jsuis là": "contraction",
    "foto de moi": "phonetic",
    "prblème de taille": "typo",
    "ducoup oui": "split",
    "week end": "join",
    "c t bien": "phrase",
    "lyon est loin": "case",
}
CORRECTION = re.compile(r"\{(.*?)>(.*?)\}")


def labelled_posts(code):
    lines = (Path(__file__).parent / "posts" / f"{code}.txt").read_text(encoding="utf-8").splitlines()
    return [(CORRECTION.sub(r"\1", line), CORRECTION.sub(r"\2", line)) for line in lines if line[0] != "#"]


@pytest.mark.parametrize(("code", "examples"), [("fr", PAPER), ("fr", FRENCH), ("en", ENGLISH)])
def test_most_examples_are_read_exactly(read, code, examples, assert_rate):
    assert_rate([(read(code, typed).normalized, standard) for typed, standard in examples], 0.8)


def test_nearly_all_correct_examples_are_left_alone(read, assert_rate):
    assert_rate([(read(code, text).normalized, text) for code, text in UNCHANGED], 0.88)


def test_most_changes_have_their_kind(read, assert_rate):
    changes = {text: read("fr", text).sentences[0].tokens[0].change for text in KINDS}
    assert_rate([(change and change.kind, KINDS[text]) for text, change in changes.items()], 0.8)


@pytest.mark.parametrize(("code", "floor"), [("fr", 90), ("en", 90)])
def test_a_floor_on_errors_removed(read, code, floor):
    rows = [(typed, standard, read(code, typed).normalized) for typed, standard in labelled_posts(code)]
    assert word_errors(rows).before > 60
    assert word_errors(rows).removed >= floor


@pytest.mark.parametrize("code", ["fr", "en"])
def test_a_floor_on_correct_posts_left_alone(read, code, assert_rate):
    correct = [typed for typed, standard in labelled_posts(code) if typed == standard]
    assert_rate([(read(code, text).normalized, text) for text in correct], 0.9)
