import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from patlab._core.history import Recorder


@given(st.integers(1, 300), st.integers(3, 40))
def test_a_record_is_bounded_evenly_spaced_and_keeps_both_ends(length, limit):
    recorder = Recorder(limit)
    for step in range(length):
        recorder.add(step)
    steps = recorder.steps
    assert (steps[0], steps[-1]) == (0, length - 1)
    assert min(length, limit // 2) <= len(steps) <= limit
    assert len(set(np.diff(steps[:-1]))) <= 1
