"""Build the models from the public data: ``python -m recipes DATA BUILD``.

Run it again to resume. Steps whose data, settings and code have not changed are skipped.
"""

import argparse
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from recipes import notices
from recipes.build import Build, copy_model
from recipes.recipe import languages
from verlan.errors import InputError, VerlanError
from verlan.store import SHIPPED, Model


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m recipes", description=__doc__)
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the folder of the sources, as docs/sources.md lays it out")
    add("folder", type=Path, metavar="BUILD", help="where the models and the results of the steps go")
    add("--lang", action="append", choices=languages(), help="build only this language")
    add(
        "--only", nargs="+", metavar="STEP", help="run only these steps, on the others' results as they stand"
    )
    add(
        "--from-shipped", action="store_true", help="take the parts that are not built from the shipped model"
    )
    add(
        "--settings",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="TOML changes to the recipes",
    )
    add("--threads", type=int, default=os.cpu_count() or 1)
    add("--ship", action="store_true", help="then put the models in the package, and rewrite the notices")
    return parser


def run(options: argparse.Namespace) -> None:
    if options.ship and (options.only or options.from_shipped or options.settings):
        raise InputError("--ship takes a full run of the recipes: no --only, --from-shipped or --settings")
    builds = [
        Build(
            code,
            options.data,
            options.folder,
            changes=options.settings,
            base=Model.open(code) if options.from_shipped else None,
            threads=options.threads,
            report=partial(print, flush=True),
        )
        for code in options.lang or languages()
    ]
    known = list(dict.fromkeys(name for build in builds for name in build.recipe.tables))
    if unknown := [name for name in options.only or () if name not in known]:
        raise InputError(f"{unknown[0]}: not a step; the steps are {', '.join(known)}")
    chosen = [build.steps(options.only or known) for build in builds]
    if missing := [line for steps in chosen for step in steps for line in step.missing()]:
        raise InputError("\n".join(dict.fromkeys(missing)))
    for build, steps in zip(builds, chosen, strict=True):
        build.run(steps)
    if options.ship:
        for build in builds:
            copy_model(Model.open(build.model_folder), SHIPPED / build.code)
        notices.write()


def main(arguments: Sequence[str] | None = None) -> None:
    command = parser()
    try:
        run(command.parse_args(arguments))
    except VerlanError as error:
        command.exit(2, f"{error}\n")


if __name__ == "__main__":
    main()
