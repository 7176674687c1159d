"""``verlan annotate``."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from verlan.cli import annotate_people, train
from verlan.cli.annotate_people import PORT, ProjectFile, open_project
from verlan.cli.options import (
    AUTO_ENCODING,
    LOOPBACK,
    AllowedHosts,
    Column,
    Engine,
    Host,
    Port,
    PostEncoding,
    Token,
    say,
)
from verlan.errors import InputError

app = Typer(
    help="Build a treebank: pre-annotate, correct in the browser, adjudicate, export.", no_args_is_help=True
)

DevShare = Annotated[float, Option(min=0, max=100, help="The percentage of posts set apart as dev.")]
TestShare = Annotated[float, Option(min=0, max=100, help="The percentage of posts set apart as test.")]


@app.command()
def init(
    path: ProjectFile,
    model: Annotated[str, Option("--lang", "--model", help="fr, en or a model folder.")],
    engine: Engine = None,
    double: Annotated[bool, Option("--double", help="Two people annotate each post, blind.")] = False,
) -> None:
    """Make an empty project."""
    from verlan.annotate.project import Project

    Project.create(path, model, engine=engine and engine.lower(), double=double).close()
    say(f"Made {path}. Next: verlan annotate import {path} FILE")


@app.command("import")
def import_(
    path: ProjectFile,
    files: Annotated[list[Path], Argument(help="Raw posts, as text or a table; treebanks; or folders.")],
    subcorpus: Annotated[str | None, Option(help="Default: each file's name.")] = None,
    format: Annotated[
        str | None, Option("--from", help="raw, brackets, tagged, conllu, jsonl, multilexnorm or posts.")
    ] = None,
    column: Column = None,
    id_column: Annotated[str | None, Option(help="The column that names each post.")] = None,
    no_header: Annotated[
        bool, Option("--no-header", help="The table's columns are named 1, 2, 3...")
    ] = False,
    encoding: PostEncoding = AUTO_ENCODING,
    pseudonymize: Annotated[
        bool, Option("--pseudonymize", "--pseudonymise", help="Replace handles, addresses and phone numbers.")
    ] = False,
    review: Annotated[
        bool, Option("--review", help="Queue a treebank's trees; else they are final.")
    ] = False,
    extend_scheme: Annotated[bool, Option("--extend-scheme", help="Add the labels that are new.")] = False,
) -> None:
    """Add posts, which the model pre-annotates, or an existing treebank."""
    from verlan.annotate.importing import add_posts
    from verlan.annotate.sources import ImportSettings, posts_in
    from verlan.corpus import ReadingSettings

    settings = ImportSettings(
        reading=ReadingSettings(column=column, id_column=id_column, encoding=encoding, header=not no_header),
        format=format and format.lower(),
        subcorpus=subcorpus,
        review=review,
        pseudonymize=pseudonymize,
    )
    with open_project(path) as project:
        done = add_posts(project, posts_in(project, files, settings, say))
        if not done.posts and not done.duplicates:
            raise InputError.at(files[0], "there is no post to import")
        say(f"Imported {done.posts:,} posts, {done.sentences:,} sentences.")
        if done.duplicates:
            say(f"Passed over {done.duplicates:,} posts that the project already has.")
        listed = ", ".join(
            f"{kind} {name} ({count:,})" for (kind, name), count in done.strangers.most_common(20)
        )
        if listed and extend_scheme:
            project.extend_scheme(done.strangers)
            say(f"Added to the scheme: {listed}")
        elif listed:
            say(f"Not in the scheme: {listed}. `verlan annotate scheme` adds labels.")


app.add_typer(annotate_people.app)


@app.command()
def scheme(
    path: ProjectFile,
    tag: Annotated[list[str] | None, Option(help="A tag to add; repeatable.")] = None,
    phrase: Annotated[list[str] | None, Option(help="A phrase label to add; repeatable.")] = None,
    function: Annotated[list[str] | None, Option(help="A function to add; repeatable.")] = None,
) -> None:
    """Show the project's labels, and add to them."""
    added = {"tag": tag, "phrase": phrase, "function": function}
    with open_project(path) as project:
        project.extend_scheme((kind, name) for kind, names in added.items() for name in names or ())
        for kind, names in project.scheme.labels.items():
            print(f"{kind}s: {' '.join(names) or '(any)'}")


@app.command()
def serve(
    path: ProjectFile,
    host: Host = LOOPBACK,
    port: Port = PORT,
    token: Token = None,
    allowed_hosts: AllowedHosts = None,
) -> None:
    """Serve the workbench. A project with no annotator gets a first one, whose link is printed."""
    from verlan.server.guard import Guard, run
    from verlan.server.workbench import create_app

    def announce(url: str) -> None:
        url += f"/?token={token}" if token else "/"
        if not project.value("SELECT 1 FROM annotators"):
            say(f"Your link, as the annotator 'owner': {url}#key={project.invite('owner', adjudicator=True)}")
        say(f"Serving {path} at {url}\nFor a new link: verlan annotate invite {path} NAME --url '{url}'")

    guard = Guard(host=host, port=port, token=token, allowed_hosts=tuple(allowed_hosts or ()))
    with open_project(path) as project:
        say("Loading. The first start compiles the parser, which can take a minute.")
        project.nlp("ok")
        run(create_app(project), guard, announce=announce)


@app.command()
def agreement(
    path: ProjectFile, as_json: Annotated[bool, Option("--json", help="For programs.")] = False
) -> None:
    """Agreement between annotators, by subcorpus and label, beside progress and corpus statistics."""
    from verlan.annotate import reports
    from verlan.annotate.agreement import agreement
    from verlan.cli.tables import print_table

    with open_project(path) as project:
        scores = agreement(project)
        tables = reports.progress(project) + scores
    if as_json:
        named = {
            table.title: [dict(zip(table.columns, row, strict=True)) for row in table.rows]
            for table in tables
        }
        print(json.dumps(named, indent=1))
    for title, (first, *columns), rows, note in () if as_json else tables:
        print(f"{title}. {note}" if note else title)
        figures = {name: dict(zip(columns, row, strict=True)) for name, *row in rows}
        print_table(first, figures, {column: column for column in columns})
        print()
    if not scores:
        say("No agreement yet: no post has been finished by two annotators.")


@app.command()
def export(
    path: ProjectFile,
    output: Annotated[Path, Option("--output", "-o", show_default="standard output")] = Path("-"),
    format: Annotated[str | None, Option(help="brackets, conllu or jsonl. Default: as -o ends.")] = None,
    dev: DevShare = 0,
    test: TestShare = 0,
    subcorpus: Annotated[str | None, Option(help="Only this one.")] = None,
    annotator: Annotated[str | None, Option(help="Their own versions, not the final ones.")] = None,
    unfinished: Annotated[bool, Option("--unfinished", help="Add the posts that are not final.")] = False,
    normalized: Annotated[bool, Option("--normalized", help="Brackets over the standard words.")] = False,
) -> None:
    """Write the final annotations. A split writes a-train.mrg, a-dev.mrg and a-test.mrg for -o a.mrg."""
    from verlan.annotate import exporting
    from verlan.formats.detect import format_of_suffix, unknown_suffix
    from verlan.formats.files import content_suffix

    by_suffix = format_of_suffix(output)
    if content_suffix(output) and not (format or by_suffix):
        raise unknown_suffix(output, (".mrg", ".conllu", ".jsonl"))
    settings = exporting.ExportSettings(
        format=format.lower() if format else by_suffix if by_suffix and by_suffix != "text" else "brackets",
        dev=dev,
        test=test,
        subcorpus=subcorpus,
        annotator=annotator,
        unfinished=unfinished,
        normalized=normalized,
    )
    with open_project(path) as project:
        counts, losses = exporting.export(project, output, settings)
        for file, count in counts.items():
            say(f"Wrote {count:,} posts to {'standard output' if str(file) == '-' else file}.")
        for loss in losses:
            say(loss)
        if not unfinished and (left := project.value("SELECT count(*) FROM posts WHERE state != 'final'")):
            say(f"{left:,} posts are not final; --unfinished adds them.")


@app.command()
def retrain(
    path: ProjectFile,
    output: train.Output,
    treebanks: Annotated[
        list[Path] | None, Option("--with", help="More trees to learn from; repeatable.")
    ] = None,
    dev: DevShare = 0,
    test: TestShare = 0,
    engine: Annotated[
        str | None, Option(help="neural (needs the train extra) or grammar. Default: the one in use.")
    ] = None,
    cycles: train.Cycles = None,
    grammars: train.Grammars = None,
    forget: train.Forget = False,
    overwrite: train.Overwrite = False,
) -> None:
    """Train a model on the final trees. If it is better, pre-annotate the untouched posts again with it."""
    from verlan.annotate import retraining
    from verlan.annotate.exporting import ExportSettings

    sizes: dict[str, Any] = {"cycles": cycles, "grammars": grammars}
    sizes = {name: size for name, size in sizes.items() if size is not None}
    with open_project(path) as project:
        better = retraining.retrain(
            project,
            output,
            treebanks or (),
            ExportSettings(dev=dev, test=test),
            sizes,
            forget=forget,
            engine=engine and engine.lower(),
            overwrite=overwrite,
            report=say,
        )
    if better:
        preannotate(path, str(output.resolve()))
    else:
        say(f"The project keeps its model, since {output} is no better on the project's trees")


@app.command()
def preannotate(
    path: ProjectFile,
    model: Annotated[str | None, Option("--model", "--lang", help="The project's model from now on.")] = None,
    engine: Engine = None,
) -> None:
    """Pre-annotate again the posts that nobody has taken. A model or an engine named here is kept."""
    from verlan.annotate.refresh import refresh

    with open_project(path) as project:
        if model or engine:
            project.use_model(model or project.setting("model"), engine=engine and engine.lower())
        used = f"the {project.nlp.options.engine} engine of {project.setting('model')}"
        say(f"Pre-annotated {refresh(project):,} untouched posts with {used}.")
