import gzip
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from recipes.build import Build
from recipes.corpus import Corpus, HeldOut
from recipes.labels import labelled_posts
from recipes.raw_text import Options, Overlap, masked

DEFAULTS = Options(corpora=[], held_out=[])


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("RT @Zoé_39: salut .@bob", "RT @user: salut .@user"),
        ("(jean.dupont+x@mail.example.com)", "(user@example.org)"),
        ("au 06 12 34 56 78 ou +33.6.12.34.56.78.", "au 0100000000 ou 0100000000."),
        ("0612345678 0698765432", "0100000000 0100000000"),
        ("root@server:~$ ls", "root@user:~$ ls"),
    ],
)
def test_personal_details_are_masked(post, expected):
    assert masked(post) == expected


@pytest.mark.parametrize(
    "post",
    [
        "@user écris à user@example.org ou au 0100000000",
        "@user@example.org, jo@user.c, 13-0100000000.php, 0100000000 19 19",
        "le 06.09.2019, 2 000 000 €, 192.168.0.1",
        "https://example.org/status/856634470987833346 ref A1234567890",
    ],
)
def test_stand_ins_dates_amounts_and_links_stay(post):
    assert masked(post) == post


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"@.-+ /é", "user", "example.org", "a.fr", "06", "12345", "0100000000"])))
def test_masking_twice_is_masking_once(parts):
    once = masked("".join(parts))
    assert masked(once) == once


@pytest.mark.parametrize(
    ("post", "dropped"),
    [
        ("RT @bob: I DON'T think that the blue train will... https://example.org/a", True),
        ("well i dont think that the blue train will leave", False),
        ("think that the blue train will leave today", False),
        ("so who ate my last biscuit", False),
        ("@user Who ate my last biscuit?!", True),
        ("thank you", False),
    ],
)
def test_a_post_overlaps_by_nine_words_or_by_a_whole_short_text(post, dropped):
    held_out = ["i do n't think that the blue train will leave today", "who ate my last biscuit", "thank you"]
    assert (post in Overlap(held_out, DEFAULTS)) == dropped


def test_the_step_masks_drops_held_out_posts_and_keeps_labelled_ones_findable(miniature, tmp_path):
    data = shutil.copytree(miniature.data, tmp_path / "data")
    labels, tweets = miniature.project / "labels" / "fr", data / "fr/raw/tweets.txt.gz"
    tested = [post.text for post in labelled_posts([tweets], labels, "test")]
    scored = next(HeldOut("fsmb:score", miniature).texts())
    with gzip.open(tweets, "at", encoding="utf-8") as file:
        print("coucou @lou", scored, f"RT @lou: {tested[0]}", sep="\n", file=file)

    build = Build("fr", data, tmp_path / "build", project=miniature.project)
    build.run(build.steps(["raw_text"]))
    cleaned = Corpus("fr-tweets", build.recipe.folders)
    lines = list(cleaned.lines())
    assert lines[-1] == "coucou @user"
    assert set(lines).isdisjoint([scored, *tested])
    assert len(labelled_posts(cleaned.files, labels, "train")) > 10
