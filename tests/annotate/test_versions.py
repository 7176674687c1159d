"""The store: saving, history, conflicts, blindness and the queue."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor

import pytest

from verlan.annotate import discussion, queue, reports, versions
from verlan.annotate.actions import Edit, perform
from verlan.annotate.agreement import agreement
from verlan.annotate.importing import Incoming, add_posts
from verlan.annotate.project import Project
from verlan.annotate.refresh import refresh
from verlan.annotate.versions import ConflictError, ForbiddenError, open_version
from verlan.errors import InputError


def test_a_file_that_is_not_a_project_or_is_newer_is_refused(project, tmp_path):
    project.rows("PRAGMA user_version = 3")
    (tmp_path / "notes.txt").write_text("some notes, long enough to be read as a header " * 9)
    other = sqlite3.connect(tmp_path / "other.db")
    other.execute("CREATE TABLE t (x)")
    other.close()
    causes = {
        "bank.db": "format 3.*upgrade",
        "notes.txt": "not a Verlan",
        "other.db": "not a Verlan",
        "no": "no such",
    }
    for name, cause in causes.items():
        with pytest.raises(InputError, match=cause):
            Project(tmp_path / name)
    with pytest.raises(InputError, match="already exists"):
        Project.create(tmp_path / "notes.txt", "fr")


def test_links_are_hashed_replaced_and_revoked(project):
    first, second = project.invite("ana", adjudicator=True), project.invite("Ana")
    assert second.encode() not in project.path.read_bytes()
    assert (project.identify(first), project.identify(second)) == (None, (1, "ana", True))
    project.revoke("ana")
    assert project.identify(second) is None


def test_undo_and_redo_add_to_the_history(project, team, do):
    ana = team[0]
    steps = [
        ("relabel", "DET"),
        ("relabel", "NC"),
        ("undo", ""),
        ("undo", ""),
        ("redo", ""),
        ("redo", ""),
        ("undo", ""),
    ]
    labels = [do(ana, action, text=text).draft.words[0].label for action, text in steps]
    assert labels == ["DET", "NC", "DET", "CLS-SUJ", "DET", "NC", "DET"]
    version = do(ana, "relabel", text="ET")
    assert version.redo is None
    history = versions.history(project, version)
    assert [(entry["author"], entry["action"]) for entry in history[:2]] == [
        ("ana", "relabel “il” → ET"),
        ("ana", "undo"),
    ]
    assert len(history) == 8


def test_of_several_edits_of_one_revision_exactly_one_is_saved(project, team):
    base = open_version(project, team[0], 1)

    def attempt(number):
        with Project(project.path) as own:
            try:
                versions.save(own, team[0], base, base.draft, f"edit {number}")
            except ConflictError:
                return False
        return True

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(attempt, range(8))) == 1
    assert len(versions.history(project, open_version(project, team[0], 1))) == 1


def test_labels_must_be_in_the_scheme(project, team, do):
    for action, text in [
        ("relabel", "NP"),
        ("add_phrase", "NC"),
        ("function", "VOC"),
        ("add_phrase", "NP-VOC"),
    ]:
        with pytest.raises(InputError, match="of this project's scheme"):
            do(team[0], action, text=text)
    project.extend_scheme([("function", "VOC")])
    assert do(team[0], "function", text="VOC").draft.words[0].label == "CLS-VOC"


def test_nobody_sees_anothers_work_before_adjudication(project, team, do):
    ana, ben, judge = team
    do(ana, "relabel", phrase=2, text="AP")
    discussion.comment(project, ana, 1, "I made it an AP")
    do(ana, "finish")
    for user in (ben, judge):
        version = open_version(project, user, 1)
        assert version.draft.phrases[2].label == "NP-OBJ"
        assert discussion.comments(project, user, version) == versions.history(project, version) == []
        assert queue.search(project, user, "@AP")[0] == versions.sides(project, user, 1) == []
        with pytest.raises(ForbiddenError):
            versions.begin_adjudication(project, user, 1)
    assert queue.search(project, ana, "@AP")[0] == [(1, "open", "il voit le chat", 8, 15, (2, 4), "AP-OBJ")]

    do(ben, "finish")
    versions.begin_adjudication(project, judge, 1)
    assert [name for name, _ in versions.sides(project, judge, 1)] == ["ana", "ben"]
    assert open_version(project, ben, 1).draft.phrases[2].label == "NP-OBJ"
    with pytest.raises(ForbiddenError, match="frozen"):
        do(ben, "undo")
    with pytest.raises(InputError, match="not decided"):
        do(judge, "finish")
    do(judge, "take", side=0, difference=0)
    do(judge, "finish")
    final = open_version(project, ben, 1)
    assert (final.draft.phrases[2].label, bool(final.locked)) == ("AP-OBJ", True)
    assert versions.sides(project, ben, 1) == []


def test_the_queue(project, team, do):
    ana, ben, judge = team
    assert [queue.next_post(project, ana, order="confidence") for _ in range(2)] == [2, 2]
    discussion.set_flag(project, ana, 2, True)
    assert queue.next_post(project, ana, order="confidence") == 3
    assert queue.next_post(project, ben, order="confidence") == 2
    assert queue.next_post(project, judge, subcorpus="other") is None
    with pytest.raises(ForbiddenError, match="taken"):
        do(judge, "finish", post=2)
    assert [queue.shelf_sizes(project, user)["flagged"] for user in team] == [1, 0, 1]
    assert versions.release(project, ana) == 2
    assert [post["id"] for post in queue.list_posts(project, judge, "todo", order="confidence")] == [2, 3, 1]


def test_refreshing_spares_taken_posts_and_makes_an_open_tab_stale(project, team, do):
    ana, ben, _ = team
    own, looked_at = do(ana, "relabel", text="ET"), open_version(project, ben, 2)
    assert refresh(project) == 2
    assert open_version(project, ana, 1) == own
    assert versions.post_row(project, 2)["confidence"] != 0.2
    with pytest.raises(ConflictError):
        perform(project, ben, 2, Edit(revision=looked_at.revision, action="finish"))


def test_agreement_and_statistics(project, team, do):
    ana, ben, judge = team
    do(ana, "function", phrase=2, text="MOD")
    do(ana, "split_sentence", post=2, start=2, end=3)
    for user in (ana, ben):
        for post in (1, 2, 3):
            do(user, "finish", post=post)
    assert queue.shelf_sizes(project, judge)["disputed"] == 2  # the third is the same on both sides
    summary, phrases, functions, _ = agreement(project)
    # A has 10 brackets and B 9. They share all but the SENTs of the second post, and one function differs.
    assert summary.rows[0] == [
        "forum",
        3,
        100,
        100,
        100,
        *map(pytest.approx, (1600 / 19, 1400 / 19, 1000 / 12, 100 / 3)),
    ]
    assert phrases.rows[0][:4] == ["SENT", 4, 3, 2]
    assert [row[:4] for row in functions.rows] == [["SUJ", 3, 3, 3], ["OBJ", 2, 3, 2], ["MOD", 1, 0, 0]]
    progress, corpus, _ = reports.progress(project)
    assert (progress.rows[0], corpus.rows[0]) == (["forum", 3, 0, 0, 2, 1], ["forum", 3, 12, 4, 0])


@pytest.mark.parametrize("joiner", [0, 1])
def test_agreement_does_not_depend_on_who_comes_first(project, team, do, drafted, monkeypatch, joiner):
    monkeypatch.setattr("verlan.annotate.actions.rebracket", lambda draft, *_: draft)
    tree = (
        "(SENT (VN (CLS-SUJ Nous) (V aimons)) "
        "(NP-OBJ (DET les) (NC pommes) (PP (P de) (NP (NC terre)))) (PONCT .))"
    )
    add_posts(project, [Incoming("4", "forum", drafted("Nous aimons les pommes de terre.", tree))])
    do(team[joiner], "join_tokens", post=4, start=3, end=6)
    do(team[joiner], "function", post=4, text="OBJ")
    for user in team[:2]:
        do(user, "finish", post=4)
    summary = agreement(project)[0]
    figures = dict(zip(summary.columns, summary.rows[0], strict=True))
    # 4 of 7 and 5 tokens are shared, 3 of 5 and 3 brackets, and one function of two: the clitic's differs.
    assert [round(figures[name], 2) for name in ("Tags", "Brackets", "Functions")] == [66.67, 75, 50]


def test_a_correction_of_an_agreed_post_goes_to_the_final_version(project, team, do):
    ana, ben = team[0], project.identify(project.invite("ben", adjudicator=True))
    for user in (ana, ben):
        do(user, "relabel", start=3, end=4, text="NPP")
        do(user, "finish")
    figures = agreement(project)
    with pytest.raises(ForbiddenError, match="frozen"):
        do(ana, "relabel", text="ET")
    assert open_version(project, ben, 1).undo is None  # his blind edits are not the final version's
    corrected = do(ben, "relabel", text="ET")
    assert versions.post_row(project, 1)["final"] == corrected.revision
    assert open_version(project, ana, 1).draft.words[0].label == "ET"
    assert (do(ben, "undo").undo, versions.post_row(project, 1)["state"]) == (None, "final")
    assert agreement(project) == figures
    edit = Edit(revision=open_version(project, ben, 1).revision, action="delete_phrase", phrase=0)
    assert "no longer finished" in perform(project, ben, 1, edit)


def test_an_annotator_cannot_tell_whether_the_two_versions_agree(project, team, do):
    ana, ben, judge = team
    do(ana, "split_sentence", post=2, start=2, end=3)
    for user in (ana, ben):
        for post in (1, 2):
            do(user, "finish", post=post)
    assert open_version(project, ben, 1).locked == open_version(project, ben, 2).locked is not None
    states = reports.progress(project, ben)[0]
    assert (states.columns[2:], states.rows[0][2:]) == (
        ["To do", "In progress", "Annotated twice", "Final"],
        [1, 0, 2, 0],
    )

    def found(user, state):
        return [hit.post for hit in queue.search(project, user, "@VN", state=state)[0]]

    assert [found(ben, state) for state in ("final", "disputed", "annotated")] == [[], [], [1, 2]]
    assert [found(judge, state) for state in ("final", "disputed", "open")] == [[1], [2], [3]]


def test_an_action_that_is_sent_twice_is_saved_once(project, team):
    ana = team[0]
    edit = Edit(revision=open_version(project, ana, 1).revision, action="finish", request="1")
    for _ in range(2):
        perform(project, ana, 1, edit)
        discussion.comment(project, ana, 1, "hm", "2")
    version = open_version(project, ana, 1)
    assert len(versions.history(project, version)) == len(discussion.comments(project, ana, version)) == 1
