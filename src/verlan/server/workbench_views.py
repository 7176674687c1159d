"""What the workbench's pages are sent. Characters are counted in code points, and words through the post."""

from typing import Any

from verlan.annotate import discussion, traces, versions
from verlan.annotate.adjudication import Comparison
from verlan.annotate.differences import Difference, Located
from verlan.annotate.draft import Draft
from verlan.annotate.project import Annotator, Project
from verlan.annotate.versions import ADJUDICATED, Version
from verlan.formats.svg import draw

Json = dict[str, Any]


def post_view(project: Project, user: Annotator, post: int) -> Json:
    version, row = versions.open_version(project, user, post), versions.post_row(project, post)
    sides = versions.sides(project, user, post)
    return {
        **{key: row[key] for key in ("id", "subcorpus", "text", "confidence")},
        **draft_view(version.draft),
        "exported": _exported(project, version),
        "revision": version.revision,
        "validated": version.draft.validated,
        "adjudicated": version.owner == ADJUDICATED,
        "taken": version.owner == user.id and user.id in versions.heads(project, post),
        "can_adjudicate": bool(user.adjudicator) and row["state"] in ("disputed", "final"),
        "locked": version.locked,
        "can_undo": version.undo is not None,
        "can_redo": version.redo is not None,
        "problems": [problem._asdict() for problem in project.scheme.problems(version.draft)],
        "history": versions.history(project, version),
        **_people(project, user, version),
        "sides": [{"name": name, **draft_view(draft)} for name, draft in sides],
        "differences": _differences(version.draft, [draft for _, draft in sides], project.scheme.top),
    }


def _people(project: Project, user: Annotator, version: Version) -> Json:
    """The discussion of a post, whose questions there are to read, and who can be relieved of it."""
    post, askers = version.post, discussion.askers(project, user, version)
    read = versions.reading(project, user, post) if askers else None
    holders = versions.unfinished(project, post)
    return {
        "flagged": discussion.is_flagged(project, user, post),
        "comments": discussion.comments(project, user, version),
        "askers": [name for name in askers if not read or name != read.name],
        "reading": read and read.name,
        "cost_of_reading": discussion.cost_of_reading(project, user, version) if askers else None,
        "holders": [holder.name for holder in holders if user.adjudicator or holder == user],
    }


def _exported(project: Project, version: Version) -> list[str | None]:
    """A drawing of each sentence's tree as an export writes it, unless that is the tree over the words."""
    trees = list(project.projector.trees(version.draft, typed=True))
    if traced := traces.of_post(project, version.post):
        trees = traced.restore(trees).trees
    return [
        None if tree == own else draw(tree) for tree, own in zip(trees, version.draft.trees(), strict=True)
    ]


def _differences(draft: Draft, sides: list[Draft], top: str | None) -> list[Json]:
    if len(sides) != 2:
        return []
    comparison = Comparison(sides[0], sides[1], top)
    return [
        {
            "kind": difference.kind,
            "characters": difference.characters,
            "decision": decision,
            "sides": [_answer(difference, *side) for side in zip(sides, comparison.sides, strict=True)],
        }
        for difference, decision in comparison.disputes(draft)
    ]


def draft_view(draft: Draft) -> Json:
    """A sentence's drawing numbers its leaves and phrases from 0; ``start`` and ``phrase`` are its first."""
    runs, glosses = [], []
    for run, first in zip(draft.runs, draft.firsts, strict=False):
        tokens = [draft.text[start:end] for start, end, _ in run.tokens]
        changed = tokens != [word.text for word in run.words]
        runs.append({"tokens": tokens, "norm": run.norm, "start": first, "end": first + len(run.words)})
        runs[-1] |= {"from": run.start, "to": run.end, "changed": changed}
        glosses += [" ".join(tokens) * changed] + [""] * (len(run.words) - 1)
    sentences, phrase = [], 0
    for (start, end), tree in zip(draft.sentences, draft.trees(), strict=True):
        sentences.append(
            {"start": start, "end": end, "phrase": phrase, "svg": draw(tree, glosses=glosses[start:end])}
        )
        phrase += len(tree.brackets)
    return {
        "runs": runs,
        "words": [word._asdict() for word in draft.words],
        "phrases": [node._asdict() for node in draft.phrases],
        "sentences": sentences,
    }


def _answer(difference: Difference, draft: Draft, side: Located) -> Json:
    """One side's answer to a difference: its words and phrases to mark, and a line for each part of it."""
    lines = []
    words: list[int] = []
    for stretch in difference.stretches:
        runs = draft.runs_at(*stretch)
        words += range(draft.firsts[runs.start], draft.firsts[runs.stop])
        readings = []
        for run in draft.runs[runs]:
            typed = " ".join("_".join(draft.text[start:end].split()) for start, end, _ in run.tokens)
            standard = " ".join(f"{word.text}/{word.label}" for word in run.words)
            readings.append(standard if typed == run.words[0].text else f"{typed} → {standard}")
        lines.append("  ·  ".join(readings))
    for character in difference.breaks:
        lines.append("new sentence" if character in side.breaks else "same sentence")
        words += [side.starts[character, 0]] if (character, 0) in side.starts else []
    for place, _ in difference.tags:
        words.append(side.starts[place])
        lines.append(f"{draft.words[words[-1]].text}/{draft.words[words[-1]].label}")
    for place, _ in difference.lemmas:
        words.append(side.starts[place])
        lines.append(f"{draft.words[words[-1]].text}: {draft.words[words[-1]].lemma}")
    disputed = {node for span in difference.phrases for node in side.chains.get(span, ())}
    marked = [at for at, node in enumerate(draft.phrases) if node in disputed]
    for label, start, end, _ in (draft.phrases[at] for at in marked):
        texts = [word.text for word in draft.words[start:end]]
        lines.append(f"[{label} {' '.join(texts if len(texts) < 8 else [*texts[:3], '…', *texts[-3:]])}]")
    return {"lines": lines or ["no phrase"], "words": words, "phrases": marked}
