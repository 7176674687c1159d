"""The next best readings of each token, for those who ask."""

from __future__ import annotations

from collections.abc import Iterable

from verlan.document import Alternative, Token
from verlan.normalize.arbiter import Verdict
from verlan.normalize.judge import Judge, Judged, doubtful_sites, in_typed_case, typed_at
from verlan.normalize.lattice import Site
from verlan.normalize.score import Decision
from verlan.normalize.settings import ChangeOptions
from verlan.normalize.situation import UPPER


def write_alternatives(
    decision: Decision, judge: Judge, verdicts: Iterable[Verdict], options: ChangeOptions
) -> None:
    """Set `Token.alternatives`, once the norms are written. Every position must have been weighed."""
    recase, settled = "case" in options.changes, {verdict.site.number: verdict for verdict in verdicts}
    sites = {one.number: one for one in (*doubtful_sites(decision), *(one.site for one in settled.values()))}
    for number, site in sites.items():
        tokens = site.placed.sentence.tokens
        token = tokens[site.tokens().start]
        if not token.norm:
            continue
        if verdict := settled.get(number):
            changes = [
                one if recase or one.kind == "case" else in_typed_case(one, site) for one in verdict.changes
            ]
        else:
            changes = judge.spellings(site, decision, recase=recase)
        recased = judge.case(site) if not verdict or site.flags & UPPER else None
        readings = _readings(site, list(map(judge.written, changes)), recased)
        others = [one for one in readings if not _is_written(one, tokens)]
        others.sort(key=lambda one: -one.confidence)
        token.alternatives = others[: options.alternatives] or None


def _readings(site: Site, changes: list[Judged], recased: Judged | None) -> list[Alternative]:
    """The plausible readings that start at a position. The typed form gets the confidence left over."""
    run, readings, left = site.tokens(), list[Alternative](), 1.0
    # The lattice judges each change on its own, so the less likely ones are cut down to fit a total of 1.
    for change in sorted(changes, key=lambda one: -one.confidence):
        readings.append(Alternative(change.text, change.kind, min(change.confidence, left), change.tokens))
        left = round(left - readings[-1].confidence, 3)
    if recased and all(one.text != recased.text for one in changes):
        readings.append(Alternative(recased.text, recased.kind, round(left * recased.confidence, 3), run))
        left = round(left - readings[-1].confidence, 3)
    return [*(one for one in readings if one.confidence), Alternative(typed_at(site, run), "", left, run)]


def _is_written(reading: Alternative, tokens: list[Token]) -> bool:
    written = "".join([tokens[place].norm or "" for place in reading.tokens])
    if not reading.kind:
        return written == reading.text
    is_changed = any(tokens[place].change for place in reading.tokens)
    return is_changed and written.replace(" ", "") == reading.text.replace(" ", "")
