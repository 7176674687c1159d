"""Write all that comes from the table of sources: ``python -m recipes.notices``.

That is NOTICE, docs/sources.md, the licence in pyproject.toml, and the cards of the shipped models' parts.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

from recipes.sources import IN_PROJECT, PROJECT, Source, table
from verlan.runtime.atomic import atomic_file
from verlan.store import MANIFEST, SHIPPED, shipped_languages

_WIDTH = 110
_NOTICE = """\
Verlan's code, its language tables, its treebank of informal French and its labels are under the MIT licence
(LICENSE).

The models in src/verlan/models were learned from the public data below, and carry that data's licences.
docs/models.md says what this means for commercial use. Data that states no licence gave only counts,
clusters, weights and word pairs, never text. No weight was fitted to data that forbids commercial use.

This file is written from recipes/sources.toml and the models' manifests by `python -m recipes.notices`.
"""
_PAGE = """\
# Sources

This page lists the data that the [recipes](models.md#building-the-models) and the benchmarks read. It is
written from `recipes/sources.toml` by `python -m recipes.notices`. Verlan downloads none of the files: get
each from its address, and put it at its path under one data folder. Raw text has one post a line.

| Use | Meaning |
|---|---|
| train | It may train a shipped model. |
| unlabelled | Raw text, for counts, clusters, language models and distillation. No model holds its text. |
| tune | It serves to choose settings, and to calibrate confidences if its licence allows commercial use. |
| score | It is only ever scored. A recipe that names it as data to learn from is refused. |
"""


def documents() -> dict[Path, str]:
    """What each file should hold."""
    manifests = {code: _manifest(SHIPPED / code / MANIFEST) for code in shipped_languages()}
    parts_by_source = {code: _parts_by_source(manifest) for code, manifest in manifests.items()}
    used = (table().sources[key] for parts in parts_by_source.values() for key in parts)
    licences = ["MIT", *sorted({licence for source in used for licence in source.licences} - {"MIT"})]
    settings = (PROJECT / "pyproject.toml").read_text(encoding="utf-8")
    return {
        PROJECT / "NOTICE": "".join(_notice(parts_by_source, licences)),
        PROJECT / "docs" / "sources.md": _PAGE + "".join(map(_section, table().sources.values())),
        PROJECT / "pyproject.toml": re.sub(
            r"(?m)^license = .*", f'license = "{" AND ".join(licences)}"', settings
        ),
        **{
            SHIPPED / code / MANIFEST: json.dumps(manifest, indent=1, ensure_ascii=False, sort_keys=True)
            + "\n"
            for code, manifest in manifests.items()
        },
    }


def _manifest(path: Path) -> dict:
    """As it is on disk, in whatever format, with each source's card as the table now has it."""
    manifest = json.loads(path.read_bytes())
    for card in manifest["parts"].values():
        card["data"] = [table().sources[table().key_of(source["name"])].card for source in card["data"]]
    return manifest


def _parts_by_source(manifest: dict) -> dict[str, list[str]]:
    parts = defaultdict(list)
    for part, card in manifest["parts"].items():
        for source in card["data"]:
            parts[table().key_of(source["name"])].append(part)
    return {key: parts[key] for key in table().sources if key in parts}


def _notice(parts_by_source: dict[str, dict[str, list[str]]], licences: list[str]) -> Iterator[str]:
    yield _NOTICE
    for code, sources in parts_by_source.items():
        yield f"\n\n======== The model {code} ========\n"
        for key, parts in sources.items():
            card = table().sources[key].card
            yield f"\n{card['name']} ({card['authors']})\n"
            facts = {"Licence": card["licence"], "From": card["address"], "Version": card["version"]}
            for label, fact in (facts | {"Used in": ", ".join(parts)}).items():
                indents = {"initial_indent": "  ", "subsequent_indent": "    "}
                yield fill(f"{label}: {fact}", _WIDTH, break_on_hyphens=False, **indents) + "\n"
    yield "\n\n======== The licences ========\n\n"
    for key in licences:
        licence = table().licences[key]
        place = f"licences/{licence.text}" if licence.text else licence.address
        yield f"{key} ({licence.name}){f': {place}' if place else ''}\n"


def _section(source: Source) -> str:
    card = source.card
    lines = [
        f"Authors: {card['authors']}",
        f"From: {re.sub(r'https?://[^ ,]+', lambda link: f'<{link[0]}>', card['address'])}",
        f"Version: {card['version']}",
        f"Licence: {card['licence']}",
        *(f"Use, {use}: {', '.join(map(_path, paths))}" for use, paths in source.files.items()),
    ]
    return f"\n## {source.name}\n\n" + "".join(f"- {line}\n" for line in lines)


def _path(pattern: str) -> str:
    inner = pattern.removeprefix(IN_PROJECT)
    return f"`{inner}`" if inner == pattern else f"`{inner}` (in this repository)"


def write() -> None:
    for path, text in documents().items():
        with atomic_file(path) as file:
            file.write(text.encode())


if __name__ == "__main__":
    write()
