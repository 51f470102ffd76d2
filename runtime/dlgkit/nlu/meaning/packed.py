"""Vector arithmetic without numpy: a vector of integers is *packed* into one integer, 64 bits to a component.

Adding packed vectors, or multiplying one by an integer, does so to all the components at once. A negative
component borrows from its neighbour, and `unpack` pays that back.
"""

import struct
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

ONE = 1 << 14
"""What 1.0 is scaled to, where the components are fractions."""
_COMMON = 1 / 32
"""A feature that this part of the vectors have is worth packing."""


class SparseVectors:
    """Vectors over named features, to be multiplied by one other, all at once."""

    def __init__(self, vectors: Sequence[Mapping[str, float]]) -> None:
        self.count = len(vectors)
        self._columns: dict[str, list[tuple[int, int]]] = defaultdict(list)
        """For each feature, its values, each with the shift that puts it in its vector's place."""
        for place, vector in enumerate(vectors):
            for feature, x in vector.items():
                self._columns[feature].append((round(ONE * x), 64 * place))
        for column in self._columns.values():
            if len(column) >= _COMMON * self.count:
                column[:] = [(sum(x << shift for x, shift in column), 0)]

    def products(self, vector: Mapping[str, float]) -> int:
        """Packed, and times ONE squared."""
        total = 0
        for feature in vector.keys() & self._columns.keys():
            factor = int(ONE * vector[feature])
            for x, shift in self._columns[feature]:
                total += factor * x << shift
        return total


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
    return sum(1 << (64 * place + 63) for place in range(count))
