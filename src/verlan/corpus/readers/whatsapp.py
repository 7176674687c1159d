"""The text that WhatsApp exports for a chat, on Android or iOS."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from verlan.corpus.readers.table import STRING, Record, Remarks, Table
from verlan.formats.files import MAX_LINE_LENGTH, Lines

# Dates and times are written as the phone's language has them.
_TIME = r"""\d{1,4}[./-]\d{1,2}[./-]\d{1,4}\.?,?\s(?:à\s)?
    \d{1,2}(?:[:.]|\sh\s)\d\d(?:[:.]\d\d|\smin\s\d\d\ss)?(?:\s?[AaPp]\.?\s?[Mm]\.?)?"""
_STAMP = re.compile(rf"\u200e?(?:\[(?P<ios>{_TIME})\]|(?P<android>{_TIME})\s[-–])\s", re.VERBOSE)
_AUTHOR = re.compile(r'([^:"“«\r\n]{1,100}):(?:[^\S\r\n]|(?=[\r\n])|$)')
"""Notices have no author. One that quotes the group's new name may have a colon after the quote."""
_AROUND_NAMES = " \u00a0\u202f\u200e\u202a\u202c"
_NOTICE = re.compile(r"\u200e.*|<[^\W\d_]+(?: [^\W\d_]+)+>", re.DOTALL)
"""What stands for a photo or a call: iOS starts it with a left-to-right mark, Android puts it in brackets."""
_EDITED = re.compile(r" \u200e?<(?:This message was edited|Ce message a été modifié\.?)>$")
_LINES_EXAMINED = 200


def looks_like_whatsapp(start: str) -> bool:
    """Whether a text starts with a time stamp, and one of its first stamps is followed by an author."""
    if not _STAMP.match(start := start.lstrip()):
        return False
    stamps = filter(None, map(_STAMP.match, islice(start.splitlines(), _LINES_EXAMINED)))
    return any(_AUTHOR.match(stamp.string, stamp.end()) for stamp in stamps)


def read_whatsapp(lines: Lines) -> Table:
    """A record for each message. Its time stays as written, since ``01/02`` may be in either month."""
    remarks = Remarks()

    def records() -> Iterator[Record]:
        for number, entry in _entries(lines):
            if not (stamp := _STAMP.match(entry)):
                if entry.strip():
                    yield Record(number, {"text": entry}, "no date and time start this message")
                continue
            author = _AUTHOR.match(entry, stamp.end())
            text = _EDITED.sub("", entry[author.end() :].rstrip()) if author else ""
            if not author or _NOTICE.fullmatch(text):
                remarks.add("skipped notices of WhatsApp, such as omitted photos", f"{lines.name}:{number}")
                continue
            time = stamp["ios"] or stamp["android"]
            yield Record(number, {"time": time, "author": author[1].strip(_AROUND_NAMES), "text": text})

    columns = dict.fromkeys(("time", "author", "text"), STRING)
    note = "reading a WhatsApp chat; --input-format text reads one post a line"
    return Table(records(), lines.share_read, columns, note=note, remarks=remarks)


def _entries(lines: Iterable[str]) -> Iterator[tuple[int, str]]:
    """Each stamped line with the lines that continue it, and its number."""
    first, size = 1, 0
    entry: list[str] = []
    for number, line in enumerate(lines, 1):
        if _STAMP.match(line):
            yield first, "\n".join(entry)
            first, size, entry = number, 0, []
        if size < MAX_LINE_LENGTH:  # A longer post is marked as too long, so the rest is not needed.
            entry.append(line.rstrip("\r\n"))
            size += len(line)
    yield first, "\n".join(entry)
