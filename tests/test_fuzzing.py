import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzzing import SAMPLES

_POSITION = st.integers(0, 300)


@pytest.mark.parametrize("target", SAMPLES, ids=lambda target: target.__name__)
@settings(max_examples=200)
@given(edits=st.lists(st.tuples(_POSITION, _POSITION, st.integers(0, 6), st.integers(0, 6))))
def test_what_the_fuzzer_checks_holds_for_shuffled_samples(target, edits):
    text = SAMPLES[target]
    for at, source, removed, copied in edits:
        text = text[:at] + text[source : source + copied] + text[at + removed :]
    target(text.encode())
