"""Which of the served models reads each post of a request."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from verlan.corpus.analyser import AUTO
from verlan.corpus.identify import Identifier
from verlan.pipeline import Pipeline
from verlan.store import shipped_languages


class Choice(NamedTuple):
    """A blank post has no language. A post in a language that is not served has no pipeline."""

    language: str | None
    pipeline: Pipeline | None


class Chooser:
    """Gives a post to the first model of its language."""

    def __init__(self, pipelines: Mapping[str, Pipeline]) -> None:
        self._pipelines = pipelines
        self._by_language = {pipeline.language.code: pipeline for pipeline in reversed([*pipelines.values()])}

    def is_automatic(self, name: str | None) -> bool:
        """Whether a request that gives this `lang` leaves the choice to the server."""
        return name not in self._pipelines and (name == AUTO or (name is None and len(self._pipelines) > 1))

    def __call__(self, texts: Sequence[str]) -> list[Choice]:
        first = next(iter(self._pipelines.values()))
        languages = [self._identify(text) if text.strip() else None for text in texts]
        return [Choice(code, self._by_language.get(code) if code else first) for code in languages]

    @cached_property
    def _identify(self) -> Identifier:
        """Only the shipped models have word frequencies, but any other language is named by its ISO code."""
        shipped = shipped_languages()
        return Identifier([code for code in shipped if code in self._by_language] or shipped)
