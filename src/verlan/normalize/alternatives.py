"""The next best readings of each token, for those who ask."""

from __future__ import annotations

from verlan.document import Alternative, Token
from verlan.normalize.judge import Judge, doubtful_sites, typed_at
from verlan.normalize.lattice import Site
from verlan.normalize.score import Decision
from verlan.normalize.settings import ChangeOptions


def write_alternatives(decision: Decision, judge: Judge, options: ChangeOptions) -> None:
    """Set `Token.alternatives`, once the norms are written. Every position must have been weighed."""
    for site in doubtful_sites(decision):
        tokens = site.placed.sentence.tokens
        token = tokens[site.tokens().start]
        if token.norm:
            others = [
                one for one in _readings(site, decision, judge, options) if not _is_written(one, tokens)
            ]
            others.sort(key=lambda one: -one.confidence)
            token.alternatives = others[: options.alternatives] or None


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
