"""Reading many cells at once gives what reading each alone gives."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from phasorscope.core.files.cells import number, numbers

PIECES = ["1", "0", "25", ".", ",", "e", "+", "-", " + ", " - ", "i", "j", "im", "(", ")", "nan", "inf", "\n"]
ODD = st.lists(st.sampled_from(PIECES), max_size=7).map("".join).map(str.strip)
USUAL = st.sampled_from(
    ["1.5", "-2", "0,25", "(1+2j)", "(1+0j)", "1-1i", "3 - 4im", "1j", "(5)", "j", "-j", "(j)"]
)


@settings(max_examples=1500, derandomize=True, deadline=None)
@given(st.lists(USUAL | ODD, max_size=3))
def test_many_cells_at_once(cells):
    alone, together = np.array([number(cell) for cell in cells], complex), numbers(cells)
    finite = np.isfinite(alone)
    assert (np.isfinite(together) == finite).all() and (together[finite] == alone[finite]).all()


def test_an_odd_cell_in_a_later_block_keeps_its_place():
    cells = [str(count) for count in range(10_000)]
    cells[9000], cells[5000] = "(7)", "oops"
    expected = np.arange(10_000.0)
    expected[9000], expected[5000] = -7, np.nan
    assert np.array_equal(numbers(cells), expected, equal_nan=True)
