"""Mending the list of a project's annotators."""

from verlan.annotate import versions
from verlan.annotate.project import Project, checked_name
from verlan.errors import InputError


def remove(project: Project, name: str) -> None:
    """Forget someone who has saved nothing. The posts that they took go back to the queue."""
    with project.writing():
        person = project.annotator(name)
        work = """SELECT 1 FROM revisions WHERE author = :id
            UNION ALL SELECT 1 FROM comments WHERE :id IN (author, recipient)"""
        if project.value(f"{work} LIMIT 1", id=person.id):
            cause = f"{person.name} has work in the project; `revoke` their link, or `rename` them"
            raise InputError.at(project.path, cause)
        versions.release(project, person)
        project.rows("DELETE FROM flags WHERE author = ?", person.id)
        project.rows("DELETE FROM readings WHERE ? IN (reader, owner)", person.id)
        project.rows("DELETE FROM annotators WHERE id = ?", person.id)


def rename(project: Project, name: str, new_name: str) -> None:
    """Their link and their work stay theirs."""
    with project.writing():
        person, new_name = project.annotator(name), checked_name(new_name)
        if project.value("SELECT 1 FROM annotators WHERE name = ? AND id != ?", new_name, person.id):
            raise InputError.at(project.path, f"an annotator is already called {new_name}")
        project.rows("UPDATE annotators SET name = ? WHERE id = ?", new_name, person.id)
