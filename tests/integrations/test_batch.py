import pickle

import datasets
import pandas
import pytest

import verlan
from verlan.corpus import analyse_frame
from verlan.errors import InputError
from verlan.integrations.batch import AddColumns

POSTS = [None, "", "jadore ce film. tu vien ?", "nan"]


@pytest.fixture(scope="module")
def nlp():
    return verlan.load("fr")


@pytest.fixture(scope="module")
def trees(nlp):
    return [[str(sentence.tree) for sentence in nlp(post or "").sentences] for post in POSTS]


@pytest.mark.parametrize("dtype", [object, "str", "string"])
def test_pandas_rows_keep_their_index_whatever_stands_for_a_missing_post(nlp, trees, dtype):
    frame = pandas.DataFrame({"post": pandas.Series(POSTS, index=[7, 7, 3, 1], dtype=dtype)})
    result = frame.assign(**AddColumns(nlp, column="post")(frame))
    assert result["trees"].tolist() == trees and result.index.tolist() == [7, 7, 3, 1]
    assert result.loc[3, "normalized"] == nlp(POSTS[2]).normalized
    assert len(result.loc[3, "tokens"]) == len(result.loc[3, "tags"]) == len(result.loc[3, "norms"])


def test_a_frame_has_the_same_columns_as_lines_of_text(nlp):
    frame = pandas.DataFrame({"text": POSTS[2:]})
    lists, flat = AddColumns(nlp)(frame), analyse_frame(frame, "text", lang="fr").to_dict("list")
    assert lists.pop("norms")[0][0] == "j'adore"
    for name in ("tree", "normalized_tree"):
        assert lists.pop(f"{name}s") == [cell.split("\n") for cell in flat.pop(name)]
    for name in {"upos", "feats", "heads", "deprels", *(name for name in lists if name.startswith("ud_"))}:
        lines = ["\n".join(" ".join(map(str, own)) for own in cell) for cell in lists.pop(name)]
        assert lines == flat.pop(name)
    assert lists.pop("spaces") == [list(map(int, cell.split())) for cell in flat.pop("spaces")]
    assert lists.pop("entities", []) == [cell.splitlines() for cell in flat.pop("entities", [])]
    assert set(flat) - set(lists) == {"text", "language", "error"}
    for name, cells in lists.items():
        spaced = isinstance(cells[0], list)
        assert cells == [cell.split() if spaced else cell for cell in flat[name]], name


def test_an_earlier_stage_a_prefix_and_a_post_read_as_a_number(nlp):
    add = pickle.loads(pickle.dumps(AddColumns(nlp, until="tokenize", prefix="v_")))
    assert add(pandas.DataFrame({"text": [2024]})) == {"v_sentences": [1], "v_tokens": [["2024"]]}


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_datasets_in_two_processes_even_when_a_batch_is_all_empty(nlp, trees):
    dataset, add = datasets.Dataset.from_dict({"text": POSTS * 2}), AddColumns(nlp)
    mapped = dataset.map(add, batched=True, batch_size=2, num_proc=2, features=add.features(dataset.features))
    assert list(mapped["trees"]) == trees * 2 and list(mapped["text"]) == POSTS * 2


def test_the_cache_of_datasets_is_keyed_on_the_options_not_on_past_use():
    fingerprint, add = datasets.fingerprint.Hasher.hash, AddColumns("fr", until="tokenize")
    before = fingerprint(add)
    add({"text": ["salut"]})
    assert before == fingerprint(add) == fingerprint(AddColumns("fr", until="tokenize"))
    assert before != fingerprint(AddColumns("en", until="tokenize"))


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"post": ["a"]}, "text: no such column"),
        (pandas.Series(["a"]), "pass the whole table"),
        ({"text": "a row"}, "batched=True"),
        ({"text": [["a"]]}, "holds list"),
        ({"text": ["a"], "tags": ["mine"]}, "tags: the table already has this column"),
    ],
)
def test_mistakes_are_named(nlp, table, cause):
    with pytest.raises(InputError, match=cause):
        AddColumns(nlp)(table)
