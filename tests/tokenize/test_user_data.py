"""Whatever a user lists, the file is refused or the tokens still spell the text."""

import json

from hypothesis import example, given, settings
from hypothesis import strategies as st
from msgspec.structs import fields

from verlan.errors import InputError
from verlan.languages import load_language
from verlan.tokenize import Tokenizer
from verlan.tokenize.tables import Tables

LISTS = [field.name for field in fields(Tables) if field.type == frozenset[str]]
PIECES = [*"aabA1 .'’-[]*#(\\|İß\u200b\u0301🦊", "&amp;", "&#32;"]
entries = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map("".join)


def check(path, code, table, glue):
    lines = [f"{key} = {json.dumps(listed, ensure_ascii=False)}" for key, listed in table.items()]
    path.write_text("\n".join(lines), encoding="utf-8")
    try:
        tokenizer = Tokenizer(load_language(code), extra=[path])
    except InputError as error:
        assert str(path) in str(error)
        return
    listed = [entry for entries in table.values() for entry in entries]
    for entry in listed:
        text = (
            f"{entry} {glue}{entry} {entry}{glue} a-{entry} {entry}-a {entry}. 1 {''.join(listed)}' {entry}"
        )
        tokens = [token for sentence in tokenizer(text).sentences for token in sentence.tokens]
        assert all(token.text.strip() and text[token.start : token.end] == token.text for token in tokens)
        assert "".join("".join(token.text for token in tokens).split()) == "".join(text.split())


@settings(max_examples=40, derandomize=True, deadline=None)
@example(code="en", table={"clitics": ["\u200b"], "splits": ["&#32;"]}, glue="a-b")
@given(
    code=st.sampled_from(["fr", "en"]),
    table=st.dictionaries(st.sampled_from(LISTS), st.lists(entries, max_size=4), max_size=3),
    glue=entries,
)
def test_any_entries(tmp_path_factory, code, table, glue):
    check(tmp_path_factory.getbasetemp() / "data.toml", code, table, glue)
