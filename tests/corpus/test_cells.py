import numpy as np
import pandas
import pytest

from verlan.corpus import analyse_frame
from verlan.corpus.cells import cell_text
from verlan.errors import InputError


@pytest.mark.parametrize("missing", [None, float("nan"), np.float32("nan"), pandas.NA, pandas.NaT])
def test_a_missing_value_is_no_post_but_its_name_is_one(missing):
    assert (cell_text(missing), cell_text(str(missing))) == (None, str(missing))


@pytest.mark.parametrize("cell", [["a"], {"a": 1}, np.array(["a"]), b"\xff"])
def test_what_is_not_text_is_refused(cell):
    with pytest.raises(InputError, match="the cell holds"):
        cell_text(cell)


def test_a_frame_decodes_bytes_and_marks_what_is_not_text():
    frame = pandas.DataFrame({"post": ["é".encode(), ["a"], None, 2024]})
    result = analyse_frame(frame, "post", lang="fr", until="tokenize").fillna({"tokens": "?"})
    assert result["tokens"].tolist() == ["é", "?", "", "2024"]
    assert result["error"].notna().tolist() == [False, True, False, False]
