"""Parts of kernels, which have no machine code of their own."""

import re

import numpy as np
import pytest

from models.kernels import parts
from models.kernels.compiling import inlined, kernel, subroutine
from tests.support.commands import ROOT


def _weighted_sum(numbers, first):
    total = 0
    for place in range(first, len(numbers)):
        total = 3 * total + numbers[place]
    return total


@pytest.mark.parametrize("part", [inlined, subroutine])
def test_two_kernels_can_share_a_part(part):
    shared, numbers = part(_weighted_sum), np.array([4, 7, 1, 9])
    whole = kernel(cache=False)(lambda numbers: shared(numbers, 0))
    tail = kernel(cache=False)(lambda numbers, first: -shared(numbers, first))
    assert whole(numbers) == 183
    assert tail(numbers, 2) == -12


def test_the_locked_numba_is_one_that_was_checked():
    """Before raising `NEWEST_CHECKED`, read what `parts` overrides in the new version's source."""
    version = re.search(r"^numba==(\d+)\.(\d+)", (ROOT / "requirements.lock").read_text(), re.MULTILINE)
    assert parts.OLDEST_CHECKED <= (int(version[1]), int(version[2])) <= parts.NEWEST_CHECKED
