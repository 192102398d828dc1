"""Boykov and Kolmogorov's (2004) maximum flow, on a graph of pixels with eight sides each.

Two trees grow, from the pixels that pull outside and from those that pull inside. Where they touch,
flow is pushed from root to root. The pixels that this cuts off seek new parents.

PyMaxflow does the same, but holds the GIL and has no wheels for Linux on ARM or for Python 3.14.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from locus_video.kernels.compile import inlined, kernel
from locus_video.records import Floats, Mask

Table = NDArray[np.int32]

SCALE, STRONGEST = 2.0**20, 1000.0  # in whole numbers, no rounding can keep the search going
OUTSIDE, FREE, INSIDE = 1, 0, -1  # the trees; flow runs from the first to the last
OPPOSITE = 4  # the bit that turns a side into the one that faces it
ROOT, ORPHAN = 8, 9  # in place of the side on which a pixel's parent lies
NONE, FAR = -1, 2**30

# A pixel's row in the table. It was at DEPTH in its tree at the turn when it was last CHECKED.
# NEXT and NEXT_ORPHAN chain the pixels that may grow, and the orphans. The last three are per side.
TREE, PARENT, SUPPLY, DEPTH, CHECKED, NEXT, NEXT_ORPHAN = range(7)
NEIGHBOUR, CAPACITY, FLOW, COLUMNS = 8, 16, 24, 32
# A last row stands for every missing neighbour, and ends both chains. Its own NEXT is the last
# pixel of the one, and its NEXT_ORPHAN the first of the other.
SPARE = -1


def minimum_cut(pulls: Floats, neighbours: Table, weights: Floats) -> Mask:
    """The labels that maximise the `pulls` inside, less the `weights` across the outline.

    The graph is `band_graph`'s. A pixel that could be either is outside.
    """
    table = np.zeros((len(pulls) + 1, COLUMNS), np.int32)
    _saturate(table, pulls, neighbours, weights)
    return np.equal(table[:SPARE, TREE], INSIDE)


@kernel
def _saturate(table: Table, pulls: Floats, neighbours: Table, weights: Floats) -> None:
    count = len(pulls)
    for v in range(count):
        supply = np.int32(min(abs(pulls[v]), STRONGEST) * SCALE)
        table[v, TREE] = FREE if supply == 0 else INSIDE if pulls[v] > 0 else OUTSIDE
        table[v, PARENT], table[v, SUPPLY], table[v, NEXT] = ROOT, supply, v + 1
        for side in range(8):
            table[v, NEIGHBOUR + side] = neighbours[v, side]
            table[v, CAPACITY + side] = np.int32(weights[v, side] * SCALE)
    table[SPARE, NEXT], table[SPARE, NEXT_ORPHAN] = count - 1, count
    active: Any = np.int32(0)  # a literal would have the helpers compiled twice
    turn: Any = np.int64(0)
    while active != count:
        bridge = _grow(table, active)
        if bridge == NONE:
            table[active, NEXT], active = NONE, table[active, NEXT]
        else:
            _push(table, active, bridge)
            turn += 1
        while table[SPARE, NEXT_ORPHAN] != count:
            orphan = table[SPARE, NEXT_ORPHAN]
            table[SPARE, NEXT_ORPHAN] = table[orphan, NEXT_ORPHAN]
            _adopt(table, orphan, turn)


@inlined
def _grow(table: Table, v: int) -> int:
    """Take in the free neighbours of `v`. Return the side on which it meets the other tree."""
    own = table[v, TREE]
    for side in range(0 if own == FREE else 8):
        if table[v, CAPACITY + side] > own * table[v, FLOW + side]:
            u = table[v, NEIGHBOUR + side]
            if table[u, TREE] == -own:
                return side
            if table[u, TREE] == FREE:
                _wake(table, u)
            elif table[u, CHECKED] > table[v, CHECKED] or table[u, DEPTH] <= table[v, DEPTH] + 1:
                continue
            table[u, TREE], table[u, PARENT] = own, side ^ OPPOSITE
            table[u, CHECKED], table[u, DEPTH] = table[v, CHECKED], table[v, DEPTH] + 1
    return NONE


@inlined
def _push(table: Table, v: int, bridge: int) -> None:
    """Send all that fits over the `bridge` side of `v`, from one tree's root to the other's."""
    ends = v, table[v, NEIGHBOUR + bridge]
    amount = table[v, CAPACITY + bridge] - table[v, TREE] * table[v, FLOW + bridge]
    for u in ends:
        while table[u, PARENT] != ROOT:
            side = table[u, PARENT]
            amount = min(amount, _room_from(table, u, side))
            u = table[u, NEIGHBOUR + side]
        amount = min(amount, table[u, SUPPLY])
    _send(table, v, bridge, table[v, TREE] * amount)
    for u in ends:
        while table[u, PARENT] != ROOT:
            side = table[u, PARENT]
            _send(table, u, side, -table[u, TREE] * amount)
            if _room_from(table, u, side) == 0:
                _orphan(table, u)
            u = table[u, NEIGHBOUR + side]
        table[u, SUPPLY] -= amount
        if table[u, SUPPLY] == 0:
            _orphan(table, u)


@inlined
def _adopt(table: Table, v: int, turn: int) -> None:
    """Give the orphan `v` the parent that is nearest to a root, or else set it free."""
    own, least, best = table[v, TREE], FAR, NONE
    for side in range(8):
        u = table[v, NEIGHBOUR + side]
        if table[u, TREE] == own and _room_from(table, v, side) > 0:
            depth = _depth(table, u, turn)
            if depth < least:
                least, best = depth, side
    if least < FAR:
        table[v, PARENT], table[v, CHECKED], table[v, DEPTH] = best, turn, least + 1
        return
    for side in range(8):
        u = table[v, NEIGHBOUR + side]
        if table[u, TREE] == own:
            if _room_from(table, v, side) > 0:
                _wake(table, u)
            if table[u, PARENT] == side ^ OPPOSITE:
                _orphan(table, u)
    table[v, TREE] = FREE


@inlined
def _depth(table: Table, v: int, turn: int) -> int:
    """FAR below an orphan. The depths on the way are noted for the rest of the turn."""
    steps, top = 0, v
    while table[top, CHECKED] != turn and table[top, PARENT] < ROOT:
        steps, top = steps + 1, table[top, NEIGHBOUR + table[top, PARENT]]
    if table[top, PARENT] == ORPHAN:
        return FAR
    depth = steps + table[top, DEPTH]
    for step in range(steps):
        table[v, CHECKED], table[v, DEPTH] = turn, depth - step
        v = table[v, NEIGHBOUR + table[v, PARENT]]
    return depth


@inlined
def _room_from(table: Table, v: int, side: int) -> int:
    """What a parent on that side could still pass on to `v`."""
    return table[v, CAPACITY + side] + table[v, TREE] * table[v, FLOW + side]


@inlined
def _send(table: Table, v: int, side: int, amount: int) -> None:
    table[v, FLOW + side] += amount
    table[table[v, NEIGHBOUR + side], FLOW + (side ^ OPPOSITE)] -= amount


@inlined
def _wake(table: Table, v: int) -> None:
    if table[v, NEXT] == NONE:
        table[table[SPARE, NEXT], NEXT] = v
        table[v, NEXT], table[SPARE, NEXT] = len(table) - 1, v


@inlined
def _orphan(table: Table, v: int) -> None:
    table[v, PARENT], table[v, NEXT_ORPHAN] = ORPHAN, table[SPARE, NEXT_ORPHAN]
    table[SPARE, NEXT_ORPHAN] = v
