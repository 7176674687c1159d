"""Questions to an adjudicator, and mending the team."""

import pytest

from verlan.annotate import discussion, people, queue, versions
from verlan.annotate.versions import ForbiddenError, open_version
from verlan.errors import InputError


@pytest.fixture
def asked(project, team, do):
    do(team[0], "relabel", phrase=2, text="AP")
    discussion.comment(project, team[0], 1, "AP?")
    discussion.set_flag(project, team[0], 1, True)


def seen(project, user):
    """The label in question and the comments, on opening the post."""
    discussion.open_question(project, user, 1)
    version = open_version(project, user, 1)
    return version.draft.phrases[2].label, [
        one["text"] for one in discussion.comments(project, user, version)
    ]


def test_a_question_is_answered_while_the_other_annotator_stays_blind(project, team, do, asked):
    ana, ben, judge = team
    assert seen(project, judge) == ("AP-OBJ", ["AP?"])
    discussion.comment(project, judge, 1, "No, NP.")
    assert seen(project, ana) == ("AP-OBJ", ["AP?", "No, NP."])
    assert queue.list_posts(project, ana, "flagged")[0]["answered"]
    assert seen(project, ben) == ("NP-OBJ", [])
    assert not queue.list_posts(project, ben, "todo")[0]["answered"]
    with pytest.raises(ForbiddenError):
        discussion.read_question(project, ben, 1, "ana")
    # The judge is no longer blind, even when the flag is down.
    discussion.set_flag(project, judge, 1, False)
    assert queue.next_post(project, judge) == 2
    with pytest.raises(ForbiddenError, match="ana's version"):
        do(judge, "finish")


def test_an_adjudicator_who_is_needed_as_an_annotator_stays_blind_until_they_choose(project, team, do, asked):
    _, ben, judge = team
    people.remove(project, ben.name)

    def cost():
        assert seen(project, judge) == ("NP-OBJ", [])
        return discussion.cost_of_reading(project, judge, open_version(project, judge, 1))

    assert "nobody else" in cost()
    assert queue.next_post(project, judge) == 1 and "give it back" in cost()
    do(judge, "finish")
    assert "frozen" in cost()
    discussion.read_question(project, judge, 1, "ana")
    assert seen(project, judge) == ("AP-OBJ", ["AP?"])
    do(team[0], "finish")
    assert versions.post_row(project, 1)["state"] == "disputed"


def test_one_post_is_released(project, team, do):
    ana = team[0]
    for post, action in ((1, "pin"), (2, "pin"), (3, "finish")):
        do(ana, action, post=post)
    assert [versions.release(project, ana, post) for post in (1, 3)] == [1, 0]
    assert [post["id"] for post in queue.list_posts(project, ana, "started")] == [2]


def test_a_person_is_removed_only_if_they_have_no_work(project, team, asked):
    ben = team[1]
    queue.next_post(project, ben)
    people.remove(project, "BEN")
    assert versions.post_row(project, 1)["state"] == "open"
    with pytest.raises(InputError, match="has work"):
        people.remove(project, "ana")
    with pytest.raises(InputError, match="already called"):
        people.rename(project, "ana", "Judge")
    people.rename(project, "ana", "Anna")
    assert [name for (name,) in project.rows("SELECT name FROM annotators ORDER BY id")] == ["Anna", "judge"]
