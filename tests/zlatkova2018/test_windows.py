from hypothesis import given
from hypothesis import strategies as st

from stylechange.zlatkova2018.windows import split_windows


@given(st.integers(1, 5000))
def test_split_windows_covers_text_without_empty_window(length):
    parts = [range(length)[window] for window in split_windows(length)]
    assert all(parts) and set().union(*parts) == set(range(length))
