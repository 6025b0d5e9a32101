"""A project's tests, beside the baselines that they stored."""

from typing import Any

import numpy as np
import pytest

GRID = np.arange(5000, dtype="f4")


@pytest.mark.parametrize("case", ["a/b c"])
def test_whole(parity: Any, case: str) -> None:
    parity.assert_golden({"y": [GRID[:4]], "steps": 3, "by": "me"}, hardware={"gpu": "A100"})
    parity.assert_golden(GRID[:2], "unnamed")


def test_digests(parity: Any) -> None:
    parity.assert_golden({"y": GRID}, digests=True)
