import gc

import pytest

from verlan.runtime.garbage import collecting_seldom


@pytest.fixture(autouse=True)
def usual_thresholds():
    usual = gc.get_threshold()
    yield
    gc.set_threshold(*usual)


@pytest.mark.parametrize("own", [0, 700, 10**6])
def test_the_callers_thresholds_come_back_after_calls_that_overlap(own):
    gc.set_threshold(own, 7)
    before, first, second = gc.get_threshold(), collecting_seldom(), collecting_seldom()
    first.__enter__()
    second.__enter__()
    assert (gc.get_threshold()[0] > own) == (own == 700)
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.get_threshold() == before
