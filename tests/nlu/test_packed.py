"""Arithmetic on packed vectors gives what arithmetic on lists does."""

import random

import pytest

from dlgkit.nlu.meaning.packed import ONE, SparseVectors, pack, pack_bytes, unpack


def test_a_weighted_sum_with_negative_components():
    total = 3 * pack([5, -7, 0, -1]) - 2**40 * pack_bytes(bytes([0, 1, 255, 0]))
    assert list(unpack(total, 4)) == [15, -21 - 2**40, -255 * 2**40, -3]


@pytest.mark.parametrize("count", [1, 200])
def test_products_over_rare_and_common_features(count):
    rng = random.Random(0)
    vectors = [{"all": rng.random(), f"own {place}": rng.random()} for place in range(count)]
    other = {"all": 0.5, f"own {count - 1}": 0.25, "unknown": 1.0}
    products = unpack(SparseVectors(vectors).products(other), count)
    expected = [sum(x * other.get(feature, 0) for feature, x in vector.items()) for vector in vectors]
    assert [product / ONE**2 for product in products] == pytest.approx(expected, abs=1e-3)
