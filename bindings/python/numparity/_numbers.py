"""Views of Python's numbers, and of lists of them."""

import array
from collections.abc import Sequence
from typing import Any

from ._library import DTYPES, View
from ._views import view_of_memory

NUMBERS = (bool, int, float, complex)


def view_of_numbers(numbers: Sequence[Any], shape: Sequence[int] = ()) -> View | None:
    """In the dtype that holds them all. None if an integer needs more than 64 bits."""
    if any(isinstance(number, complex) for number in numbers):
        code, dtype = "d", "c128"
        numbers = [part for number in numbers for part in (number.real, number.imag)]
    elif any(isinstance(number, float) for number in numbers):
        code, dtype = "d", "f64"
    elif all(isinstance(number, bool) for number in numbers):
        code, dtype = "B", "bool"
    else:
        code, dtype = ("q", "i64") if max(numbers) < 2**63 else ("Q", "u64")
    try:
        memory = array.array(code, numbers)
    except OverflowError:
        return None
    return view_of_memory(memory, memory.buffer_info()[0], DTYPES[dtype], shape)


def view_of_list(items: Sequence[Any], least: int) -> View | None:
    """None unless it is a rectangular list of at least so many numbers of one type."""
    shape = [len(items)]
    while items and all(isinstance(item, list | tuple) for item in items) and len(shape) < 16:
        if any(len(item) != len(items[0]) for item in items):
            return None
        shape.append(len(items[0]))
        items = [inner for item in items for inner in item]
    if len(items) < least or not all(isinstance(item, NUMBERS) for item in items):
        return None
    # Among floats, a large integer would be rounded.
    if any(isinstance(item, int) and abs(item) > 2**53 for item in items) and not all(
        isinstance(item, int) for item in items
    ):
        return None
    return view_of_numbers(items, shape)
