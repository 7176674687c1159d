"""The next best readings of each token, for those who ask."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from verlan.document import Alternative, Token
from verlan.normalize.judge import Judge, doubtful_sites, typed_at
from verlan.normalize.lattice import Site
from verlan.normalize.revise import Revision
from verlan.normalize.score import Decision
from verlan.normalize.settings import ChangeOptions


def write_alternatives(
    decision: Decision, judge: Judge, revisions: Iterable[Revision], options: ChangeOptions
) -> None:
    """Set `Token.alternatives`, once the norms are written. Every position must have been weighed."""
    revised = {revision.site.number: revision for revision in revisions}
    sites = {
        site.number: site for site in (*doubtful_sites(decision), *(one.site for one in revised.values()))
    }
    for number, site in sites.items():
        tokens = site.placed.sentence.tokens
        token = tokens[site.tokens().start]
        if token.norm:
            readings = _readings(site, decision, judge, options)
            if number in revised:
                readings = _with_corrections(readings, revised[number])
            others = [one for one in readings if not _is_written(one, tokens)]
            others.sort(key=lambda one: -one.confidence)
            token.alternatives = others[: options.alternatives] or None


def _with_corrections(readings: list[Alternative], revision: Revision) -> list[Alternative]:
    """The lattice's readings, of which the last is as typed, share what the corrections leave."""
    standing = revision.standing
    for reading in readings:
        reading.confidence *= standing
    readings[-1].confidence += revision.undone
    by_text = {(one.text, one.tokens): one for one in readings}
    for run, norm, _, change in revision.readings:
        if change:
            by_text.setdefault((norm, run), Alternative(norm, change.kind, 0, run)).confidence += change[1]
    return [replace(one, confidence=round(min(one.confidence, 1), 3)) for one in by_text.values()]


def _readings(site: Site, decision: Decision, judge: Judge, options: ChangeOptions) -> list[Alternative]:
    """The plausible readings that start at a position. The typed form gets the confidence left over."""
    changes = judge.spellings(site, decision, recase="case" in options.changes)
    readings, left = list[Alternative](), 1.0
    # Each change is judged on its own, so the less likely ones are cut down to fit a total of 1.
    for change in sorted(changes, key=lambda one: -one.confidence):
        readings.append(Alternative(change.text, change.kind, min(change.confidence, left), change.tokens))
        left = round(left - readings[-1].confidence, 3)
    run = site.tokens()
    if recased := judge.case(site):
        readings.append(Alternative(recased.text, recased.kind, round(left * recased.confidence, 3), run))
        left = round(left - readings[-1].confidence, 3)
    return [*(one for one in readings if one.confidence), Alternative(typed_at(site, run), "", left, run)]


def _is_written(reading: Alternative, tokens: list[Token]) -> bool:
    written = "".join([tokens[place].norm or "" for place in reading.tokens])
    if not reading.kind:
        return written == reading.text
    is_changed = any(tokens[place].change for place in reading.tokens)
    return is_changed and written.replace(" ", "") == reading.text.replace(" ", "")
