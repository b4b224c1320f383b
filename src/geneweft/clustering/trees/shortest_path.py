"""The shortest path through a tree's leaves that keeps each branch together.

Bar-Joseph et al. tabulate, for each node, the cost of the best path from each left leaf u to each right
leaf w. That table is held here exactly, but as a minimum of a few terms: M(u, w) = min over i of
F[i, u] + F[i, w]. A child offers its parent two states for each term, by the side on which its outer end
lies. The parent gets one term for each state of one child, and drops those that another dominates. Deep
choices hardly affect a large branch's ends, so few terms survive, and the work is one pass over the
distances with no matrix.

Leaves are numbered along the tree with the larger child on the left, and arrive in that order. A stack
holds the finished branches that still wait for their right sibling.
"""

from typing import NamedTuple

import numpy as np

from ...distance.complete import squared_distance
from ...runtime.compilation import ZERO, bare_kernel, complete_kernel, kernel

# Columns of `nodes`. Leaves come first; each has one term and one state.
START, MIDDLE, STOP, N_TERMS, LEFT, RIGHT, PARENT, TABLE = range(8)
# Places in `cursor`.
LEAF, DEPTH, N_NODES, N_STORED, UNCLOSED = range(5)
_TIE = 1e-14
RUN = 64


class Paths(NamedTuple):
    nodes: np.ndarray
    closing: np.ndarray  # how many nodes end at each leaf
    cursor: np.ndarray
    stack: np.ndarray
    terms: np.ndarray  # F of the branches on the stack, each over its own leaves
    floors: np.ndarray  # the lowest F in each run of a side's leaves, from that side's first column on
    reach: np.ndarray  # for each state of a waiting branch, the cost up to each leaf of its sibling
    reach_from: np.ndarray  # the inner end that this takes
    joins: np.ndarray  # for each node and pair of its children's states, the cost between the outer ends
    join_ends: np.ndarray  # the two inner ends that this takes; and, for each term, its state


@bare_kernel
def _n_states(nodes: np.ndarray, node: int) -> int:
    return 1 if nodes[node, LEFT] < 0 else 2 * nodes[node, N_TERMS]


@bare_kernel
def _side(nodes: np.ndarray, node: int, side: int) -> tuple[int, int]:
    """The leaves on which a state's outer end lies; its inner end lies on side + 1."""
    if nodes[node, LEFT] < 0:
        return nodes[node, START], nodes[node, STOP]
    return nodes[node, START + side % 2], nodes[node, MIDDLE + side % 2]


@kernel
def advance(
    paths: Paths, band: np.ndarray, first: int, points: np.ndarray, slack: float, n_open: np.ndarray
) -> bool:
    """Take the leaves of a band of distances to all earlier ones. False asks for larger arrays.

    With a `slack`, the band holds lower bounds, and the few distances that matter come from the `points`.
    `n_open` counts the leaves before each that may still end a branch; runs without any are not read.
    """
    nodes, closing, cursor, stack, terms, floors, _, _, joins, _ = paths
    nearest, runs = np.empty(len(closing) // RUN + 1), np.empty(len(closing) // RUN + 1, np.int64)
    while True:
        while cursor[UNCLOSED] > 0:
            left, right = stack[cursor[DEPTH] - 2], stack[cursor[DEPTH] - 1]
            n_left, n_right = _n_states(nodes, left), _n_states(nodes, right)
            if min(n_left, n_right) > len(terms) or cursor[N_STORED] + n_left * n_right > len(joins):
                return False
            _close(paths, left, right)
            stack[cursor[DEPTH] - 2] = nodes[left, PARENT]
            cursor[DEPTH] -= 1
            cursor[UNCLOSED] -= 1
        leaf = cursor[LEAF]
        if leaf == first + len(band):
            return True
        for level in range(cursor[DEPTH]):
            _reach(paths, stack[level], leaf, band[leaf - first], nearest, runs, points, slack, n_open)
        stack[cursor[DEPTH]], terms[0, leaf], floors[0, leaf] = leaf, 0.0, 0.0
        cursor[LEAF], cursor[DEPTH], cursor[UNCLOSED] = leaf + 1, cursor[DEPTH] + 1, closing[leaf]


@bare_kernel
def _reach(
    paths: Paths,
    node: int,
    leaf: int,
    distances: np.ndarray,
    nearest: np.ndarray,
    runs: np.ndarray,
    points: np.ndarray,
    slack: float,
    n_open: np.ndarray,
) -> None:
    """The cheapest way from each state of a waiting branch to a leaf; lows rule out most runs."""
    column, n_states = paths.nodes[node, START] + leaf - paths.nodes[node, STOP], _n_states(paths.nodes, node)
    for side in range(min(2, n_states)):
        start, stop = _side(paths.nodes, node, side + 1)
        steps, n_runs = distances[start:stop], 0
        for run in range((stop - start + RUN - 1) // RUN):
            if n_open[min(start + run * RUN + RUN, stop)] > n_open[start + run * RUN]:
                runs[n_runs], nearest[n_runs], n_runs = run, _low_of_one(steps, run), n_runs + 1
        for state in range(side, n_states, 2):
            costs, floors = paths.terms[state // 2, start:stop], paths.floors[state // 2, start:stop]
            likeliest, bound = 0, np.inf
            for k in range(n_runs):
                if floors[runs[k]] + nearest[k] < bound:
                    likeliest, bound = k, floors[runs[k]] + nearest[k]
            best, lowest = start, np.inf
            for turn in range(n_runs):
                k = likeliest if turn == 0 else (0 if turn == likeliest else turn)
                run = runs[k]
                low = _low_of_run(costs, steps, run) if floors[run] + nearest[k] < lowest else np.inf
                if low >= lowest:
                    continue
                for place in range(run * RUN, min(run * RUN + RUN, len(costs))):
                    cost = costs[place] + steps[place]
                    if cost <= low + slack and cost < lowest:
                        if slack:
                            cost = costs[place] + squared_distance(points[start + place], points[leaf]) / 2
                        if cost < lowest:
                            best, lowest = start + place, cost
            paths.reach[state, column], paths.reach_from[state, column] = lowest, best


@bare_kernel
def _join_index(nodes: np.ndarray, node: int, own: int, other: int) -> int:
    """Where a node keeps a pair of states: `own` is of the child that gives its terms."""
    n_left, n_right = _n_states(nodes, nodes[node, LEFT]), _n_states(nodes, nodes[node, RIGHT])
    return nodes[node, TABLE] + (own * n_right + other if n_left <= n_right else other * n_right + own)


@bare_kernel
def _children(nodes: np.ndarray, node: int) -> tuple[int, int]:
    """First the child with fewer states, which gives the node its terms."""
    left, right = nodes[node, LEFT], nodes[node, RIGHT]
    return (left, right) if _n_states(nodes, left) <= _n_states(nodes, right) else (right, left)


@kernel
def _close(paths: Paths, left: int, right: int) -> None:
    nodes, _, cursor, _, terms, floors, reach, reach_from, joins, join_ends = paths
    node, first, middle, last = cursor[N_NODES], nodes[left, START], nodes[left, STOP], nodes[right, STOP]
    nodes[node, START], nodes[node, MIDDLE], nodes[node, STOP] = first, middle, last
    nodes[node, LEFT], nodes[node, RIGHT], nodes[node, TABLE] = left, right, cursor[N_STORED]
    nodes[left, PARENT] = nodes[right, PARENT] = node
    shift, place = first - middle, cursor[N_STORED]
    for s in range(_n_states(nodes, left)):
        for t in range(_n_states(nodes, right)):
            start, stop = _side(nodes, right, t + 1)
            inner = start + _lowest_sum(terms[t // 2, start:stop], reach[s, start + shift : stop + shift])
            joins[place] = terms[t // 2, inner] + reach[s, inner + shift]
            join_ends[place, 0], join_ends[place, 1] = reach_from[s, inner + shift], inner
            place += 1
    cursor[N_NODES], cursor[N_STORED] = node + 1, place
    own, other = _children(nodes, node)
    drafts = np.empty((_n_states(nodes, own), last - first))
    for s in range(len(drafts)):
        for j in range(last - first):
            drafts[s, j] = np.inf
        start, stop = _side(nodes, own, s)
        _lower(drafts[s, start - first : stop - first], terms[s // 2, start:stop], 0.0)
        for t in range(_n_states(nodes, other)):
            start, stop = _side(nodes, other, t)
            cost = joins[_join_index(nodes, node, s, t)]
            _lower(drafts[s, start - first : stop - first], terms[t // 2, start:stop], cost)
    kept, dropped = 0, np.empty(len(drafts), np.bool_)
    for s in range(len(drafts)):
        dropped[s] = False
        for rival in range(s % 2, len(drafts), 2):
            if rival > s or (rival < s and not dropped[rival]):
                left_gap = _least_gap(drafts[s, : middle - first], drafts[rival, : middle - first])
                right_gap = _least_gap(drafts[s, middle - first :], drafts[rival, middle - first :])
                if left_gap + right_gap >= -_TIE * joins[_join_index(nodes, node, s, ZERO)]:
                    dropped[s] = True
                    break
        if not dropped[s]:
            into = terms[kept, first:last]
            for j in range(last - first):
                into[j] = drafts[s, j]
            _run_lows(terms[kept, first:middle], floors[kept, first:middle])
            _run_lows(terms[kept, middle:last], floors[kept, middle:last])
            join_ends[nodes[node, TABLE] + kept, 2] = s
            kept += 1
    nodes[node, N_TERMS] = kept


@bare_kernel
def _run_lows(values: np.ndarray, lows: np.ndarray) -> None:
    for run in range((len(values) + RUN - 1) // RUN):
        lows[run] = _low_of_one(values, run)


@complete_kernel
def _low_of_one(values: np.ndarray, run: int) -> float:
    low = np.inf
    for j in range(np.uint64(run * RUN), np.uint64(min(run * RUN + RUN, len(values)))):
        low = min(low, values[j])
    return low


@complete_kernel
def _low_of_run(values: np.ndarray, others: np.ndarray, run: int) -> float:
    low = np.inf
    for j in range(np.uint64(run * RUN), np.uint64(min(run * RUN + RUN, len(values)))):
        low = min(low, values[j] + others[j])
    return low


@bare_kernel
def _lowest_sum(values: np.ndarray, others: np.ndarray) -> int:
    """The first position at which the sum of the two is lowest."""
    best, lowest = ZERO, np.inf
    for run in range((len(values) + RUN - 1) // RUN):
        low = _low_of_run(values, others, run)
        if low < lowest:
            best, lowest = run, low
    place = best * RUN
    while values[place] + others[place] != lowest:
        place += 1
    return place


@complete_kernel
def _lower(values: np.ndarray, offers: np.ndarray, extra: float) -> None:
    for j in range(len(values)):
        values[j] = min(values[j], offers[j] + extra)


@complete_kernel
def _least_gap(values: np.ndarray, rivals: np.ndarray) -> float:
    gap = np.inf
    for j in range(len(values)):
        gap = min(gap, values[j] - min(rivals[j], 1e300))
    return gap


@bare_kernel
def _best_state(
    paths: Paths, node: int, state: int, leaf: int, costs: np.ndarray, place: int
) -> tuple[int, float]:
    """The other child's best state, given the giving child's, and the other's terms at its outer end."""
    nodes, best, lowest = paths.nodes, 0, np.inf
    other = _children(nodes, node)[1]
    for t in range(np.int64(leaf >= nodes[other, MIDDLE]), _n_states(nodes, other), 2):
        cost = paths.joins[_join_index(nodes, node, state, t)] + costs[place + t // 2]
        if cost < lowest:
            best, lowest = t, cost
    return best, lowest


@bare_kernel
def _recall_terms(paths: Paths, top: int, leaf: int, costs: np.ndarray, places: np.ndarray) -> int:
    """Recompute F at one end of a branch, from the leaf upward, and give its place in `costs`."""
    nodes = paths.nodes
    node, place = leaf, ZERO  # a leaf's own term is 0, as is the first of `costs`
    known = places[top, np.int64(leaf >= nodes[top, MIDDLE])]
    while known < 0 and node != top:
        child, node, below, place = node, nodes[node, PARENT], place, places[-1, 0]
        places[node, np.int64(leaf >= nodes[node, MIDDLE])] = place
        places[-1, 0] += nodes[node, N_TERMS]
        for term in range(nodes[node, N_TERMS]):
            state = paths.join_ends[nodes[node, TABLE] + term, 2]
            if child != _children(nodes, node)[0]:
                costs[place + term] = _best_state(paths, node, state, leaf, costs, below)[1]
            else:
                fits = state % 2 == np.int64(leaf >= nodes[child, MIDDLE])
                costs[place + term] = costs[below + state // 2] if fits else np.inf
    return place if known < 0 else known


@bare_kernel
def trace(paths: Paths, plans: np.ndarray, costs: np.ndarray, places: np.ndarray) -> None:
    """From the root's plan (first leaf, last leaf, term, display position), make those of all nodes."""
    nodes = paths.nodes
    for node in range(len(nodes) - 1, len(nodes) // 2, -1):
        first, last, term, position = plans[node, 0], plans[node, 1], plans[node, 2], plans[node, 3]
        own, other = _children(nodes, node)
        own_leads = nodes[own, START] <= first < nodes[own, STOP]
        outer = last if own_leads else first
        state = paths.join_ends[nodes[node, TABLE] + term, 2]
        partner = _best_state(
            paths, node, state, outer, costs, _recall_terms(paths, other, outer, costs, places)
        )[0]
        join = _join_index(nodes, node, state, partner)
        leader, follower = (own, other) if own_leads else (other, own)
        side = np.int64(leader == nodes[node, RIGHT])
        plans[leader, 0], plans[leader, 1] = first, paths.join_ends[join, side]
        plans[follower, 0], plans[follower, 1] = paths.join_ends[join, 1 - side], last
        plans[own, 2], plans[other, 2] = state // 2, partner // 2
        plans[leader, 3], plans[follower, 3] = position, position + nodes[leader, STOP] - nodes[leader, START]
