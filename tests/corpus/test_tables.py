import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

from verlan.corpus import Analyser, analyse_frame
from verlan.ud.names import entity_key, with_usual_capitals

JADORE = "(SENT (VN (CLS-SUJ j') (V adore)) (NP-OBJ (DET les) (NC chats)))"


def table(rows, *posts, **options):
    return analyse_frame(pd.DataFrame({"post": posts}), "post", lang="fr", rows=rows, **options)


def cells(frame, *columns):
    return list(frame[list(columns)].astype(object).fillna("").itertuples(index=False, name=None))


def test_words_have_what_was_typed_their_head_and_their_entity(find_names):
    find_names(Paris="LOC")
    words = table("word", "jadore le marché du vieux Paris")
    assert cells(words, "word", "token", "text", "normalized")[:6] == [
        (1, 0, "j", "j'"),
        (2, 0, "adore", "adore"),
        (3, 1, "le", "le"),
        (4, 2, "marché", "marché"),
        (5, 3, "du", "de"),
        (6, 3, "du", "le"),
    ]
    lemmas = dict(cells(words, "word", "lemma")) | {0: ""}
    assert all(lemmas[head] == lemma for head, lemma in cells(words, "head", "head_lemma"))
    assert cells(words, "entity", "entity_label")[-2:] == [("", ""), (0, "LOC")]


def test_the_spellings_of_a_name_count_together(find_names):
    find_names(Macron="PER")
    names = table("entity", "je vois macron", "je vois MACRON", "je vois Macron", "je dors")
    assert cells(names, "text", "normalized", "key", "label") == [
        *((typed, "Macron", "macron", "PER") for typed in ("macron", "MACRON", "Macron")),
        ("", "", "", ""),
    ]
    assert cells(table("entity", "je vois MACRON", changes="no-case"), "normalized") == [("MACRON",)]


@pytest.mark.parametrize(
    ("name", "usual"),
    [
        ("psg", "PSG"),
        ("COUPE DU MONDE", "Coupe du Monde"),
        ("Assemblée nationale", "Assemblée nationale"),
        ("jean-luc zorglub", "Jean-Luc Zorglub"),
        ("Emmanuel ZORGLUB", "Emmanuel Zorglub"),
        ("wendy's", "Wendy's"),
        ("XKCD", "XKCD"),
        ("FC Nantes", "FC Nantes"),
        ("McQueen", "McQueen"),
    ],
)
def test_a_name_gets_its_usual_capitals(name, usual):
    assert with_usual_capitals(name, lambda word: {"psg": "PSG"}.get(word, word)) == usual
    assert entity_key(name) == entity_key(usual)


def test_a_key_ignores_accents_and_hyphens():
    assert entity_key("Saint-Étienne") == entity_key("saint etienne") != entity_key("Étienne")


def test_a_clitic_is_a_phrase_of_its_own_among_the_standard_words(dictate):
    dictate(JADORE)
    phrases = table("normalized_phrase", "jadore les chats", style="learned")
    assert cells(phrases, "parent", "label", "function", "text", "normalized", "head_lemma")[1:] == [
        (0, "VN", "", "jadore", "j'adore", "adorer"),
        (1, "CLS", "SUJ", "j", "j'", "moi"),
        (0, "NP", "OBJ", "les chats", "les chats", "chat"),
    ]


def test_clauses_are_in_standard_spelling_and_point_to_what_was_typed():
    (row,) = table("clause", "jadore les chats du voisin").to_dict("records")
    assert (row["subject"], row["predicate"], row["object"]) == ("j'", "adore", "les chats du voisin")
    assert (row["subject_start"], row["subject_end"], row["predicate_end"]) == (0, 1, 6)


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_true_and_false_keep_their_type_and_no_post_is_lost(convert, tmp_path, suffix):
    (tmp_path / "in.txt").write_text("je ne dors pas\n\nje dors\n")
    target = tmp_path / f"out.{suffix}"
    convert(tmp_path / "in.txt", target, analyser=Analyser("fr"), output={"rows": "clause"})
    if suffix == "parquet":
        negated = pq.read_table(target)["negated"].to_pylist()
    else:
        (negated,) = (
            own[1:]
            for own in openpyxl.load_workbook(target).active.iter_cols(values_only=True)
            if own[0] == "negated"
        )
    assert list(map(repr, negated)) == ["True", "None", "False"]
