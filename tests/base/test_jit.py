"""Each of Numba's internals that we rely on. Run this and test_jit_cache.py after an upgrade."""

import math
from typing import Any, NamedTuple

import numba
import numpy as np
import pytest

from grambits.base.jit import decorators, intrinsics, lanes
from grambits.base.jit.decorators import call_kernel, inline, kernel, release, subroutine
from grambits.base.jit.pointers import pointers

FOUR_LANES = (0,) * 4
POINT = np.dtype([("x", np.int32), ("y", np.int32)], align=True)


class Arrays(NamedTuple):
    first: Any
    second: Any = 0
    third: Any = 0


class Other(NamedTuple):
    first: Any


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAMBITS_CACHE", str(tmp_path))


@inline
def incremented(number):
    return number + 1


@subroutine
def fail_if(condition):
    if condition:
        raise IndexError("full")


@inline
def unchanged(value):
    return value


def test_a_part_is_compiled_once_for_all_integers():
    @kernel
    def run(small):
        return incremented(small[0]) + incremented(1) + incremented(2)

    assert run(np.array([127], np.int8)) == 133
    assert incremented.signatures == [(numba.int64,)]


def test_a_kernel_announces_its_compilation_and_can_be_called_directly(monkeypatch, caplog):
    monkeypatch.setattr(decorators._announcer, "has_spoken", False)

    @kernel
    def run(number):
        return 2 * number

    assert [call_kernel(run, type(number), number) for number in (1, 2, 0.25)] == [2, 4, 0.5]
    assert caplog.text.count("Compiling") == 1


def test_the_arrays_of_a_failed_kernel_can_be_freed():
    @kernel
    def run(arrays):
        fail_if(pointers(arrays).first[0] == 0)

    whole = np.zeros(100)
    arrays = Arrays(whole[1:])
    with pytest.raises(IndexError, match="full"):
        run(arrays)
    release(arrays)
    assert whole.size == 0


def test_pointers_write_to_numbers_and_records():
    @kernel
    def run(arrays):
        numbers, points, point = unchanged(pointers(arrays))
        numbers[1] = 5
        points[1].y = 6
        point.x = 7

    numbers, points, point = np.zeros(2), np.zeros(2, POINT), np.zeros(1, POINT)[0]
    run(Arrays(numbers, points, point))
    assert (numbers.tolist(), points.tolist(), point.tolist()) == ([0, 5], [(0, 0), (0, 6)], (7, 0))


is_other = intrinsics.type_test(Other)


def test_types_are_told_apart_and_low_zeros_are_counted():
    @kernel
    def run(arrays, other):
        return is_other(arrays), is_other(other), intrinsics.trailing_zeros(other.first)

    assert run(Arrays(0), Other(40)) == (False, True, 3)


def test_arithmetic_on_rows_of_doubles():
    @kernel
    def run(arrays):
        values, winners, _ = pointers(arrays)
        intrinsics.fill_row(FOUR_LANES, values, 4, 1.0)
        intrinsics.add_scaled_row(FOUR_LANES, values, 4, 0, 2.0)
        intrinsics.note_winner(FOUR_LANES, values, winners, 8, 0, 1.0, 5.0)
        intrinsics.keep_cheaper_row(FOUR_LANES, values, 8, 0, 1.0)
        product = intrinsics.dot_rows(FOUR_LANES, values, 0, values, 4)
        return product, intrinsics.row_extremes(FOUR_LANES, values, 0)

    values = np.array([[0, 1, 2, 3], [9, 9, 9, 9], [math.inf, 2, 3, 0]])
    winners = np.array([[0, 0, 0, 0], [0, 0, 0, 0], [1, 4, 6, 9]], float)
    assert run(Arrays(values, winners)) == (34, (1, 3))
    assert values[1:].tolist() == [[1, 3, 5, 7], [1, 2, 3, 0]]
    assert winners[2].tolist() == [5, 4, 5, 9]


def test_arithmetic_on_runs_of_floats():
    @kernel
    def run(xs, ys):
        lanes.add_scaled(xs, 1, ys, 0, 2 * lanes.LANES, 2.0)
        return lanes.dot(xs, 1, ys, 0, 2 * lanes.LANES)

    ys = np.arange(2 * lanes.LANES, dtype=np.float32)
    assert run(np.ones(len(ys) + 1, np.float32), ys) == (1 + 2 * ys) @ ys
