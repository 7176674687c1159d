"""The files of posts in a platform's archive, be it a ZIP file or the folder that it unpacks to."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile

from verlan.errors import InputError
from verlan.formats.files import one_line

_EXPORTS = [
    (re.compile(posts), re.compile(beside))
    for posts, beside in {
        r"tweets?(-part\d+)?\.js": r"(account|manifest)\.js",  # X
        r"outbox\.json": r"actor\.json",  # Mastodon
    }.items()
]
"""The name of the files of posts, and of a file that is always beside them in that platform's archive."""
_EXPORT_NAME = re.compile(r"tweets?(-part\d+)?\.js|_chat\.txt|(R[CS]_[\d-]+|.+_(comments|submissions))\.zst")
_ENCRYPTED = 1


def is_export(name: str) -> bool:
    """Whether X, WhatsApp or Reddit's dumps give this name to a file of posts. Its suffix does not tell."""
    return bool(_EXPORT_NAME.fullmatch(name))


def exported_posts(names: Collection[str]) -> list[str]:
    """Among the files of an archive, those of the posts; none if it is no archive of a known platform."""
    for posts, beside in _EXPORTS:
        if any(_matching(beside, names)) and (found := _matching(posts, names)):
            return found
    return []


def zip_members(path: Path, suffixes: Collection[str], say: Callable[[str], None]) -> list[str]:
    """The files to read in a ZIP archive, in order: a platform's posts, or all with one of `suffixes`."""
    with path.open("rb") as file, _explaining_faults(path), ZipFile(file) as archive:
        entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
        names = sorted(name for name in entries if not re.search(r"(^|/)(\.|__MACOSX/)", name))
        members = exported_posts(names) or [name for name in names if _is_text(PurePosixPath(name), suffixes)]
        if not members:
            raise InputError.at(path, f"no file in this archive ends in {', '.join(suffixes)}; unpack it")
        for entry in map(entries.__getitem__, members):
            is_usual = entry.compress_type in (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA)
            if entry.flag_bits & _ENCRYPTED or not is_usual:
                raise InputError.at(path, "this archive has a password or a rare compression; unpack it")
            archive.open(entry).close()  # Each member has a header of its own, which may be damaged too.
    if others := sorted(set(names) - set(members)):
        say(f"{path}: passing over {len(others):,} other files, such as {others[0]}")
    return members


@contextmanager
def _explaining_faults(path: Path) -> Iterator[None]:
    """A damaged archive may state a version that does not exist, or a place before its own start."""
    try:
        yield
    except (BadZipFile, NotImplementedError, UnicodeError, OSError) as error:
        raise InputError.at(path, f"not a readable ZIP archive ({one_line(str(error))[:200]})") from None


def _is_text(member: PurePosixPath, suffixes: Collection[str]) -> bool:
    return member.suffix.lower() in suffixes or (member.suffix == ".js" and is_export(member.name))


def _matching(pattern: re.Pattern[str], names: Iterable[str]) -> list[str]:
    return [name for name in names if pattern.fullmatch(name.rpartition("/")[2])]
