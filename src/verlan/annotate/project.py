"""A project: one SQLite file, with its settings, its scheme and its annotators. See ``schema.sql``."""

from __future__ import annotations

import hashlib
import secrets
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from verlan.annotate.scheme import KINDS, Scheme, check_name
from verlan.errors import InputError, VerlanError
from verlan.languages import Language, load_language
from verlan.languages.shapes import LabelScheme

if TYPE_CHECKING:
    from verlan.annotate.documents import Projector
    from verlan.pipeline import Pipeline

FORMAT = 2
_APPLICATION = int.from_bytes(b"Vrln")
_PATIENCE = 60
"""Seconds to wait while another process writes: far longer than the largest import's one transaction."""
_PAGE = 500
"""Posts read at a time by a scan, so that it never keeps an annotator from saving."""
_LONGEST_NAME = 60


class StoreError(VerlanError):
    """The project's file cannot be read or written."""


class Annotator(NamedTuple):
    id: int
    name: str
    adjudicator: bool


class Project:
    """An open project. Threads may share it, and other processes may have the same file open."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if not self.path.is_file():
            raise InputError.at(path, "there is no such project; `verlan annotate init` makes one")
        self._lock = threading.RLock()
        self._database = _connect(self.path)
        self._pipeline: tuple[object, Pipeline] | None = None
        try:
            self._check_format()
        except VerlanError:
            self.close()
            raise

    def _check_format(self) -> None:
        if self.value("PRAGMA application_id") != _APPLICATION:
            raise InputError.at(self.path, "this file is not a Verlan project")
        if (found := self.value("PRAGMA user_version")) > FORMAT:
            cause = f"the project is in format {found}, and this Verlan reads up to {FORMAT}; upgrade Verlan"
            raise InputError.at(self.path, cause)
        # With a rollback journal a committed edit is in the one file, which a write-ahead log would not give.
        self.rows("PRAGMA synchronous = EXTRA")
        self.rows("PRAGMA foreign_keys = ON")
        if found < FORMAT:
            self._upgrade()

    def _upgrade(self) -> None:
        """A file that cannot be written, such as an archive, is upgraded in memory and can still be read."""
        try:
            self._migrate()
        except StoreError as error:
            if not getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_READONLY"):
                raise
            with closing(self._database) as stored:
                self._database = _connect(Path(":memory:"))
                stored.backup(self._database)
            self._migrate()
            self.rows("PRAGMA query_only = ON")

    def _migrate(self) -> None:
        """Whole or nothing, and only once if several processes open the file together."""
        from verlan.annotate.migration import migrate

        with self.writing():
            if self.value("PRAGMA user_version") < FORMAT:
                migrate(self.rows, self.scheme.top)

    @classmethod
    def create(
        cls, path: str | Path, model: str | Path, *, engine: str | None = None, double: bool = False
    ) -> Project:
        """A new project for a shipped model or a model folder. With `double`, two annotate each post."""
        name, language = _identify(model, engine)
        scheme = Scheme.of(language)
        try:
            Path(path).touch(mode=0o600, exist_ok=False)
        except FileExistsError:
            raise InputError.at(path, "this file already exists") from None
        database = _connect(Path(path))
        schema = Path(__file__).with_name("schema.sql").read_text(encoding="utf-8")
        stamp = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT};"
        database.executescript(f"BEGIN; {schema} {stamp}")
        settings = {"language": language.name, "model": name, "annotators": 1 + double}
        settings |= {"engine": engine or "", "top": scheme.top or "", "salt": secrets.token_hex(32)}
        database.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
        labels = [(kind, label) for kind in KINDS for label in scheme.labels[kind]]
        labels += [("tag", label) for label in language.read("scheme", LabelScheme).piece_tags]
        database.executemany("INSERT INTO labels VALUES (?, ?)", labels)
        database.commit()
        database.close()
        return cls(path)

    def close(self) -> None:
        self._database.close()

    def __enter__(self) -> Project:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def rows(self, query: str, *values: object, **named: object) -> list[sqlite3.Row]:
        with self._lock:
            try:
                return self._database.execute(query, named or values).fetchall()
            except UnicodeEncodeError:
                raise InputError("the text holds half of a surrogate pair, which is not Unicode") from None
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", None) == "SQLITE_NOTADB":
                    raise InputError.at(self.path, "this file is not a Verlan project") from None
                raise StoreError(f"{self.path}: {error}") from error

    def value(self, query: str, *values: object, **named: object) -> Any:
        """The first column of the first row; ``None`` without one."""
        return next((row[0] for row in self.rows(query, *values, **named)), None)

    def scan(self, query: str, *, after: int = 0, **named: object) -> Iterator[sqlite3.Row]:
        """The rows of a query over ``posts`` that ends in its WHERE clause and selects ``posts.id`` first."""
        paged = f"{query} AND posts.id > :after ORDER BY posts.id LIMIT {_PAGE}"
        while page := self.rows(paged, after=after, **named):
            yield from page
            after = page[-1][0]

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A transaction. When it ends, its changes are on the disk."""
        with self._lock:
            if self._database.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            finally:
                self._database.rollback()

    def setting(self, name: str) -> str:
        return self.value("SELECT value FROM settings WHERE name = ?", name)

    @property
    def language(self) -> Language:
        return load_language(self.setting("language"))

    @cached_property
    def projector(self) -> Projector:
        from verlan.annotate.documents import Projector

        return Projector(self.language)

    @property
    def subcorpora(self) -> list[str]:
        return [row[0] for row in self.rows("SELECT DISTINCT subcorpus FROM posts ORDER BY 1")]

    @property
    def annotators_per_post(self) -> int:
        return int(self.setting("annotators"))

    @property
    def nlp(self) -> Pipeline:
        """The project's model. It is loaded again when another process has changed or retrained it."""
        from verlan.pipeline import load
        from verlan.store import Model

        name, engine = self.setting("model"), self.setting("engine") or None
        stamp = name, engine, Model.open(name).manifest["parts"]
        if self._pipeline is None or self._pipeline[0] != stamp:
            self._pipeline = stamp, load(name, engine=engine, style="learned")
        return self._pipeline[1]

    def use_model(self, model: str | Path, *, engine: str | None = None) -> None:
        """From now on, pre-annotate with this engine of this model: by default its best."""
        name, language = _identify(model, engine)
        if language.code != self.language.code:
            raise InputError.at(model, f"this model is for {language.code}, not for {self.language.code}")
        self.rows("REPLACE INTO settings VALUES ('model', ?), ('engine', ?)", name, engine or "")

    @property
    def scheme(self) -> Scheme:
        rows = self.rows("SELECT kind, name FROM labels ORDER BY name")
        labels = {kind: [name for own, name in rows if own == kind] for kind in KINDS}
        return Scheme(labels, self.setting("top") or None)

    def extend_scheme(self, labels: Iterable[tuple[str, str]]) -> None:
        """Add labels, each as its kind and its name."""
        with self.writing():
            for kind, name in labels:
                check_name(name)
                self.rows("INSERT INTO labels VALUES (?, ?) ON CONFLICT DO NOTHING", kind, name)

    def invite(self, name: str, *, adjudicator: bool | None = None) -> str:
        """The secret of a new link for someone, which replaces any they had. Only its hash is stored."""
        secret = secrets.token_urlsafe(24)
        self.rows(
            """INSERT INTO annotators (name, adjudicator, secret_hash)
            VALUES (:name, coalesce(:role, 0), :hash) ON CONFLICT (name)
            DO UPDATE SET adjudicator = coalesce(:role, adjudicator), secret_hash = :hash""",
            name=checked_name(name),
            role=adjudicator,
            hash=_hash(secret),
        )
        return secret

    def revoke(self, name: str) -> None:
        self.rows("UPDATE annotators SET secret_hash = NULL WHERE id = ?", self.annotator(name).id)

    def annotator(self, name: str) -> Annotator:
        for row in self.rows("SELECT id, name, adjudicator FROM annotators WHERE name = ?", name):
            return Annotator(*row)
        raise InputError.at(self.path, f"no annotator is called {name}")

    def identify(self, secret: str) -> Annotator | None:
        rows = self.rows("SELECT id, name, adjudicator FROM annotators WHERE secret_hash = ?", _hash(secret))
        return Annotator(*rows[0]) if rows else None


def checked_name(name: str) -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"an annotator's name has 1 to {_LONGEST_NAME} characters")
    return name


def _identify(model: str | Path, engine: str | None) -> tuple[str, Language]:
    """What finds a model again from any folder, and its language. It must have `engine`, if one is named."""
    from verlan.pipeline.options import ENGINES, check_choice
    from verlan.store import Model, shipped_languages

    opened = Model.open(model)
    if engine:
        check_choice(engine, ENGINES, "an engine")
        if engine not in opened:
            raise InputError.at(model, f"this model has no {engine} engine")
    name = model if model in shipped_languages() else opened.folder.resolve()
    return str(name), load_language(opened.language)


def _connect(path: Path) -> sqlite3.Connection:
    try:
        database = sqlite3.connect(path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False)
    except sqlite3.Error as error:
        raise StoreError(f"{path}: {error}") from error
    database.row_factory = sqlite3.Row
    return database


def _hash(secret: str) -> str:
    """A secret has 192 random bits, so a fast hash with no salt is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
