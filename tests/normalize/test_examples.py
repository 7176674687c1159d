"""What the shipped normalisers make of posts. `PAPER` is from Seddah et al. (2012), sections 2 to 5."""

import pytest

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


@pytest.mark.parametrize(("typed", "standard"), PAPER + FRENCH)
def test_french(read, typed, standard):
    assert read("fr", typed).normalized == standard


@pytest.mark.parametrize(("typed", "standard"), ENGLISH)
def test_english(read, typed, standard):
    assert read("en", typed).normalized == standard


@pytest.mark.parametrize(
    ("typed", "reading"),
    [("swayin", "swaying"), ("cuddlez", "cuddles"), ("tmrww", "tomorrow"), ("evry1s", "everyone's")],
)
def test_habits_and_endings_give_candidates(load, typed, reading):
    assert reading in load("en").entries.candidates((typed,))


@pytest.mark.parametrize(("code", "text"), UNCHANGED)
def test_correct_text_is_left_alone(read, code, text):
    document = read(code, text)
    assert document.normalized == text
    assert not any(token.change for sentence in document.sentences for token in sentence.tokens)


@pytest.mark.parametrize(
    ("code", "text", "pretokenized", "norms", "words"),
    [
        ("fr", "qil dort", False, ["qu'il", "dort"], [("qu'", 0, 1), ("il", 0, 1), ("dort", 1, 2)]),
        ("fr", "c a dire", False, ["c'est-à-dire", "", ""], [("c'est-à-dire", 0, 3)]),
        ("fr", "c t", True, ["c'était", ""], [("c'", 0, 2), ("était", 0, 2)]),
        ("fr", "parce_que", True, ["parce_que"], [("parce_que", 0, 1)]),
        ("fr", "bien_sur", True, ["bien sûr"], [("bien sûr", 0, 1)]),
        ("en", "dont", False, ["do", "n't"], [("do", 0, 1), ("n't", 1, 2)]),
        ("en", "do nt", True, ["do", "n't"], [("do", 0, 1), ("n't", 1, 2)]),
        ("en", "dont", True, ["don't"], [("do", 0, 1), ("n't", 0, 1)]),
        ("en", "don't", True, ["don't"], [("do", 0, 1), ("n't", 0, 1)]),
        ("en", "gonna", False, ["going", "to"], [("going", 0, 1), ("to", 1, 2)]),
        ("en", "gon na", True, ["going", "to"], [("going", 0, 1), ("to", 1, 2)]),
    ],
)
def test_links_between_tokens_and_words(read, code, text, pretokenized, norms, words):
    (sentence,) = read(code, text, pretokenized=pretokenized).sentences
    assert [token.norm for token in sentence.tokens] == norms
    assert [(word.text, word.tokens.start, word.tokens.stop) for word in sentence.words] == words


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("deja", "accent"),
        ("jai faim", "apostrophe"),
        ("troooop bien", "stretching"),
        ("N U L", "spaced"),
        ("bcp de monde", "abbreviation"),
        ("sa va", "homophone"),
        ("jsuis là", "contraction"),
        ("foto de moi", "phonetic"),
        ("prblème de taille", "typo"),
        ("ducoup oui", "split"),
        ("week end", "join"),
        ("c t bien", "phrase"),
        ("lyon est loin", "case"),
    ],
)
def test_a_change_has_a_kind_and_a_confidence(read, text, kind):
    change = read("fr", text).sentences[0].tokens[0].change
    assert change.kind == kind
    assert 0.3 < change.confidence <= 1


@pytest.mark.parametrize(
    ("code", "typed"),
    [
        *(
            ("en", typed)
            for typed in ("nigga", "niggaaaa", "n1gger", "n*gger", "fagg0t", "f a g", "retrad", "reta rd")
        ),
        *(("fr", typed) for typed in ("negre", "pd", "pédééé", "bougnoul", "lpédé", "n è g r e", "tarlouz")),
    ],
)
def test_no_slur_is_written(load, read, code, typed):
    (sentence,) = read(code, f"so {typed} ok").sentences
    written = [token.norm for token in sentence.tokens if token.norm != token.text]
    assert not any(map(load(code).orthography.has_slur, written))


@pytest.mark.parametrize("code", ["fr", "en"])
def test_no_stored_reading_is_a_slur(load, code):
    normalizer = load(code)
    slurs = [word for word in normalizer.vocabulary.words if normalizer.orthography.slurs.fullmatch(word)]
    near = {word[:place] + word[place + 1 :] for word in slurs for place in range(len(word))}
    labels = [label for key in near for label in normalizer.entries.of_token(key).labels]
    assert len(labels) > len(near) > 10
    assert not any(normalizer.orthography.has_slur(label.partition("\t")[2]) for label in labels)
