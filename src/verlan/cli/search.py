"""``verlan search``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from verlan.cli.options import UTF_8, Encoding, say
from verlan.errors import InputError

_MATCHES, _COUNTS, _OUTPUT = "Showing matches", "Counting", "Output"


def _names(flag: str, *more: str, help: str, panel: str) -> object:
    return Option(flag, *more, help=help, metavar="NAME", rich_help_panel=panel)


def search(
    pattern: Annotated[
        str,
        Argument(
            help="Tregex over phrases, such as '@NP < PP'; or Semgrex over words: '{} >obj {lemma:thé}'."
        ),
    ],
    files: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE]...", help="Treebanks, outputs of parse, or folders. With none, standard input."
        ),
    ] = None,
    standard: Annotated[
        bool, Option("--standard", help="Search the trees over the standard words, not those as typed.")
    ] = False,
    lang: Annotated[str | None, Option(help="Whose head rules to use. Default: by the labels.")] = None,
    encoding: Encoding = UTF_8,
    words: Annotated[
        bool, Option("--words", "-w", help="Print words, not brackets.", rich_help_panel=_MATCHES)
    ] = False,
    show: Annotated[
        list[str] | None,
        _names("--show", help="typed, standard, lemma, upos, feats or deprel; repeatable.", panel=_MATCHES),
    ] = None,
    node: Annotated[
        list[str] | None, _names("--node", "-n", help="Print this named node; repeatable.", panel=_MATCHES)
    ] = None,
    subtree: Annotated[
        bool, Option("--subtree", help="Print a word with all that depends on it.", rich_help_panel=_MATCHES)
    ] = False,
    where: Annotated[
        bool, Option("--where", help="Start each line with file:sentence number.", rich_help_panel=_MATCHES)
    ] = False,
    concordance: Annotated[
        bool,
        Option(
            "--concordance",
            help="Print each match in context, with its post's columns.",
            rich_help_panel=_MATCHES,
        ),
    ] = False,
    context: Annotated[
        int | None, Option(help="Tokens on each side in a concordance. Default: 8.", rich_help_panel=_MATCHES)
    ] = None,
    keep: Annotated[
        list[str] | None,
        _names(
            "--keep", help="Give a concordance only this column of the posts; repeatable.", panel=_MATCHES
        ),
    ] = None,
    count: Annotated[
        bool, Option("--count", "-c", help="Print only the number of matches.", rich_help_panel=_COUNTS)
    ] = False,
    tally: Annotated[
        bool,
        Option("--tally", help="Count each distinct result, most frequent first.", rich_help_panel=_COUNTS),
    ] = False,
    by: Annotated[
        list[str] | None,
        _names(
            "--by", help="Count by this column, or by a period as in date:month; repeatable.", panel=_COUNTS
        ),
    ] = None,
    out_of: Annotated[
        str | None,
        Option(
            help="Give a percentage of the matches of this pattern.",
            metavar="PATTERN",
            rich_help_panel=_COUNTS,
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Default: standard output.", rich_help_panel=_OUTPUT)
    ] = None,
    format: Annotated[
        str | None, _names("--format", help="lines, table, csv or tsv. Default: as -o ends.", panel=_OUTPUT)
    ] = None,
    limit: Annotated[
        int | None, Option(min=0, help="Print only the first rows.", rich_help_panel=_OUTPUT)
    ] = None,
    plot: Annotated[
        Path | None, Option(help="Also draw the counts, as .png, .svg or .pdf.", rich_help_panel=_OUTPUT)
    ] = None,
) -> None:
    """Find and count phrases, words and dependencies in treebanks and analysed posts."""
    from itertools import islice

    from verlan import search as searching
    from verlan.formats.files import STANDARD_STREAM
    from verlan.formats.output import open_output, refuse_overwriting
    from verlan.languages import load_language
    from verlan.search.output import chosen_format, text_of

    is_rate = not tally and bool(by or out_of is not None or plot)
    if concordance and (count or tally or is_rate or where):
        raise InputError(
            "--concordance goes with none of --count, --tally, --by, --out-of, --plot and --where"
        )
    if not concordance and (context is not None or keep):
        raise InputError("--context and --keep are for --concordance")
    if tally and out_of is not None:
        raise InputError("--out-of gives a rate, and does not go with --tally")
    if is_rate and (node or show or words or subtree or where):
        raise InputError("a rate shows no words; add --tally to count what the matches are")
    format = chosen_format(format, output, "table" if concordance or is_rate or by else "lines")
    query = searching.Query(
        pattern,
        files or [STANDARD_STREAM],
        standard=standard,
        language=load_language(lang).name if lang else None,
        encoding=encoding,
        say=lambda note: say(f"verlan: {note}"),
    )
    if plot:
        from verlan.search import plot as plotting

        plotting.check_target(plot, output)
        refuse_overwriting(query.files, plot)
    nodes, layers = node or [], ["text"] * (words and not concordance) + [one.lower() for one in show or ()]
    with open_output(output, inputs=query.files) as stream:
        if is_rate:
            report = searching.rates(query, by=by or (), out_of=out_of)
        elif count and not (by or plot):
            report = searching.Report(["matches"], iter([[query.count()]]))
        elif tally:
            report = searching.tally(
                query, nodes=nodes, show=layers, subtree=subtree, where=where, by=by or ()
            )
        elif concordance:
            width = searching.CONTEXT if context is None else context
            report = searching.concordance(
                query, nodes=nodes, show=layers, subtree=subtree, context=width, columns=keep
            )
        else:
            report = searching.listing(query, nodes=nodes, show=layers, subtree=subtree, where=where)
        rows = islice(report.rows, limit)
        drawn = list(rows) if plot else []
        stream.writelines(text_of(report._replace(rows=iter(drawn) if plot else rows), format))
    if plot:
        plotting.plot(report.header, drawn, pattern, plot)
