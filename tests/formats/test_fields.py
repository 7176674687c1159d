from dataclasses import dataclass
from typing import Annotated

import pytest

from verlan.corpus.tables import _simple_fields
from verlan.document import Token
from verlan.document.fields import STEPS, Key
from verlan.errors import InputError
from verlan.formats.json_objects import from_object, writer_of
from verlan.server.schema import _schema_of


@dataclass(slots=True)
class Rated(Token):
    mood: Annotated[float | None, Key("How cheerful it is.", "tags")] = None
    private: int = 0


def test_one_declaration_reaches_json_the_schema_and_the_tables():
    written = writer_of(Rated)(Rated("a", 0, 1, mood=0.123456, private=7))
    assert written == {"text": "a", "start": 0, "end": 1, "kind": "word", "mood": 0.1235}
    assert from_object(written, Rated) == Rated("a", 0, 1, mood=0.1235)
    with pytest.raises(InputError, match="mood"):
        from_object(written | {"mood": "high"}, Rated)
    schema = _schema_of(Rated).model_json_schema()
    assert schema["properties"]["mood"]["description"] == "How cheerful it is."
    assert _simple_fields(Rated, STEPS)[-1].name == "mood"
    assert "mood" not in [field.name for field in _simple_fields(Rated, ["tokenize"])]
