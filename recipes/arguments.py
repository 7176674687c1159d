"""The command line that the recipes share."""

import argparse
from collections.abc import Collection
from pathlib import Path


def parser_for(description: str | None, languages: Collection[str] = ()) -> argparse.ArgumentParser:
    """``DATA_DIR``, and ``--lang`` to build only one of `languages`."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data_dir", type=Path, metavar="DATA_DIR")
    if languages:
        parser.add_argument("--lang", dest="languages", choices=languages, default=list(languages), nargs=1)
    return parser
