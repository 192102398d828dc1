"""A few evenly spaced items of many."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")


def spread(items: Sequence[T], most: int) -> list[T]:
    """`most` of the `items`, in order and from the first, or all if there are no more."""
    count = min(len(items), most)
    return [items[place * len(items) // count] for place in range(count)]


class Thinned(Generic[T]):
    """The same of a stream: past `most` items, every other one goes and the stride doubles."""

    def __init__(self, most: int) -> None:
        self.items: list[T] = []
        self.offered = 0
        self._most, self._stride = most, 1

    def offer(self, make: Callable[[], T]) -> None:
        """`make` is called at once if the item is wanted, and otherwise never."""
        if self.offered % self._stride == 0:
            self.items.append(make())
            if len(self.items) > self._most:
                self.items, self._stride = self.items[::2], 2 * self._stride
        self.offered += 1
