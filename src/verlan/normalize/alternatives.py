"""The next best readings of each token, for those who ask."""

from __future__ import annotations

from collections.abc import Iterable

from verlan.document import Alternative, Token
from verlan.normalize.judge import Judge, Judged, doubtful_sites, typed_at
from verlan.normalize.lattice import Site
from verlan.normalize.revise import Revision, with_odds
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
            readings = _readings(site, decision, judge, revised.get(number), options)
            others = [one for one in readings if not _is_written(one, tokens)]
            others.sort(key=lambda one: -one.confidence)
            token.alternatives = others[: options.alternatives] or None


def _readings(
    site: Site, decision: Decision, judge: Judge, revision: Revision | None, options: ChangeOptions
) -> list[Alternative]:
    """The plausible readings that start at a position. The typed form gets the confidence left over."""
    changes = judge.spellings(site, decision, recase="case" in options.changes)
    run, recased = site.tokens(), judge.case(site)
    if revision:
        edits = [Judged(one.tokens, one.norm, *one.change, None) for one in revision.readings if one.change]
        doubted = (one._replace(confidence=with_odds(one.confidence, -revision.doubt)) for one in changes)
        changes = list({(one.text, one.tokens): one for one in (*doubted, *edits)}.values())
        if recased and all(one.text != recased.text for one in edits):
            recased = recased._replace(confidence=with_odds(recased.confidence, -revision.doubt))
        else:
            recased = None
    readings, left = list[Alternative](), 1.0
    # Each change is judged on its own, so the less likely ones are cut down to fit a total of 1.
    for change in sorted(changes, key=lambda one: -one.confidence):
        readings.append(Alternative(change.text, change.kind, min(change.confidence, left), change.tokens))
        left = round(left - readings[-1].confidence, 3)
    if recased:
        readings.append(Alternative(recased.text, recased.kind, round(left * recased.confidence, 3), run))
        left = round(left - readings[-1].confidence, 3)
    return [*(one for one in readings if one.confidence), Alternative(typed_at(site, run), "", left, run)]


def _is_written(reading: Alternative, tokens: list[Token]) -> bool:
    written = "".join([tokens[place].norm or "" for place in reading.tokens])
    if not reading.kind:
        return written == reading.text
    is_changed = any(tokens[place].change for place in reading.tokens)
    return is_changed and written.replace(" ", "") == reading.text.replace(" ", "")
