"""The options that several commands take, and their one way to speak on standard error."""

import sys
from typing import Annotated

from typer import Option

from verlan.runtime.terminal import escaped

UTF_8 = "utf-8-sig"
"""With or without a byte-order mark."""
AUTO_ENCODING = "auto"
"""The encoding of posts: UTF-8, UTF-16 or Windows-1252, whichever each file is in."""
LOOPBACK = "127.0.0.1"

Encoding = Annotated[str, Option(help="Of the input.", show_default="UTF-8")]
PostEncoding = Annotated[
    str, Option(help="Of the input. auto is UTF-8, UTF-16 or Windows-1252.", metavar="NAME")
]
Column = Annotated[
    str | None, Option(help="The text column of a table, or a path such as data.text.", metavar="NAME")
]
Engine = Annotated[
    str | None,
    Option(help="What tags and parses: neural or grammar. Default: the model's best.", metavar="NAME"),
]

Host = Annotated[str, Option(help="The address to listen on. Any but loopback needs a token.")]
Port = Annotated[int, Option(help="0 takes any free port.")]
Token = Annotated[
    str | None,
    Option(envvar="VERLAN_TOKEN", help="The secret that clients must send. The variable hides it from ps."),
]
AllowedHosts = Annotated[
    list[str] | None, Option("--allow-host", help="A name that clients call this server by; repeatable.")
]


def say(message: str) -> None:
    """Standard output is for results. Messages quote users' text, and a log is later shown on a terminal."""
    print(escaped(message, keep_layout=True), file=sys.stderr, flush=True)
