"""What the workbench's pages are sent. Characters are counted in code points, and words through the post."""

from typing import Any

from verlan.annotate import versions
from verlan.annotate.actions import disputes
from verlan.annotate.differences import Difference, Located
from verlan.annotate.draft import Draft
from verlan.annotate.project import Annotator, Project
from verlan.annotate.versions import ADJUDICATED
from verlan.formats.svg import draw

Json = dict[str, Any]


def post_view(project: Project, user: Annotator, post: int) -> Json:
    version, row = versions.open_version(project, user, post), versions.post_row(project, post)
    sides = versions.sides(project, user, post)
    found = disputes(version.draft, [draft for _, draft in sides])
    located = [Located(draft) for _, draft in sides]
    return {
        **{key: row[key] for key in ("id", "subcorpus", "text", "confidence")},
        **draft_view(version.draft),
        "revision": version.revision,
        "validated": version.draft.validated,
        "adjudicated": version.owner == ADJUDICATED,
        "can_adjudicate": bool(user.adjudicator) and row["state"] in ("disputed", "final"),
        "locked": version.locked,
        "can_undo": version.undo is not None,
        "can_redo": version.redo is not None,
        "problems": [problem._asdict() for problem in project.scheme.problems(version.draft)],
        "flagged": versions.is_flagged(project, user, post),
        "comments": versions.comments(project, user, version),
        "history": versions.history(project, version),
        "sides": [{"name": name, **draft_view(draft)} for name, draft in sides],
        "differences": [
            {
                "kind": difference.kind,
                "characters": difference.characters,
                "decision": decision,
                "sides": [_answer(difference, side) for side in located],
            }
            for difference, decision in found
        ],
    }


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


def _answer(difference: Difference, side: Located) -> Json:
    """One side's answer to a difference: its words and phrases to mark, and a line for each part of it."""
    draft, lines = side.draft, []
    words: list[int] = []
    for stretch in difference.stretches:
        runs = side.runs(*stretch)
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
    marked = [
        at for at, node in enumerate(draft.phrases) if side.span(node.start, node.end) in difference.phrases
    ]
    for label, start, end, _ in (draft.phrases[at] for at in marked):
        texts = [word.text for word in draft.words[start:end]]
        lines.append(f"[{label} {' '.join(texts if len(texts) < 8 else [*texts[:3], '…', *texts[-3:]])}]")
    return {"lines": lines or ["no phrase"], "words": words, "phrases": marked}
