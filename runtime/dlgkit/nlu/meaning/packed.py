"""Vector arithmetic without numpy: a vector of integers is *packed* into one integer, 64 bits to a component.

Adding packed vectors, or multiplying one by an integer, does so to all the components at once. A negative
component borrows from its neighbour, and `unpack` pays that back.
"""

import struct
from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache, partial

ONE = 1 << 14
"""What 1.0 is scaled to, where the components are fractions."""
_COMMON = 1 / 32
"""A feature that this part of the vectors have is worth packing."""
_MOST_PACKED = 4096


class SparseVectors:
    """Vectors over named features, to be multiplied by one other, all at once."""

    def __init__(self, vectors: Iterable[Mapping[str, float]]) -> None:
        self.count = 0
        self._columns: dict[str, array[int]] = defaultdict(partial(array, "i"))
        """For each feature, the place of a vector that has it, then its value there, and so on."""
        for place, vector in enumerate(vectors):
            for feature, x in vector.items():
                self._columns[feature].extend((place, round(ONE * x)))
            self.count += 1
        self._packed = lru_cache(maxsize=_MOST_PACKED)(self._pack)

    def products(self, vector: Mapping[str, float]) -> int:
        """Packed, and times ONE squared."""
        total, rare = 0, []
        for feature in vector.keys() & self._columns.keys():
            factor = int(ONE * vector[feature])
            if len(self._columns[feature]) >= 2 * _COMMON * self.count:
                total += factor * self._packed(feature)
            else:
                rare.append((feature, factor))
        return total + self._weighted_sum(rare) if rare else total

    def _pack(self, feature: str) -> int:
        return self._weighted_sum([(feature, 1)])

    def _weighted_sum(self, factors: Iterable[tuple[str, int]]) -> int:
        sums = [0] * self.count
        for feature, factor in factors:
            column = iter(self._columns[feature])
            for place, x in zip(column, column, strict=True):
                sums[place] += factor * x
        return pack(sums)


def pack(vector: Sequence[int]) -> int:
    signs = _sign_bits(len(vector))
    return (int.from_bytes(struct.pack(f"<{len(vector)}q", *vector), "little") ^ signs) - signs


def pack_bytes(vector: bytes) -> int:
    """The same as `pack`, and many times quicker."""
    spread = bytearray(8 * len(vector))
    spread[::8] = vector
    return int.from_bytes(spread, "little")


def unpack(packed: int, count: int) -> Sequence[int]:
    signs = _sign_bits(count)
    return struct.unpack(f"<{count}q", ((packed + signs) ^ signs).to_bytes(8 * count, "little"))


@cache
def _sign_bits(count: int) -> int:
    return int.from_bytes((1 << 63).to_bytes(8, "little") * count, "little")
