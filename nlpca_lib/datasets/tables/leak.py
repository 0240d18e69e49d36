"""Look for the leak that repeat visits cause, without deciding whose rows they are.

A good predictor makes a row's class agree with those of all the rows around it. Repeat visits make it
agree with those of its closest rows only. So we compare the closest rows with rows a little further off.
"""

from collections.abc import Iterator
from heapq import nlargest
from itertools import combinations, pairwise
from math import prod

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from .columns import Column
from .contents import Contents
from .groups import codes_in, part_of, parts_of
from .messages import option
from .sheet import Sheet

Integers = np.ndarray

MAX_ROWS = 5000  # a report fits no more, so a leak that so many rows hide is not in its score either
EDGE_COLUMNS = 50  # in a wide table, a key that looks like a measurement stands near one side
PAIRED_COLUMNS = 16  # tried two at a time; any further one is tried with its neighbours
MIN_VALUES = 6  # fewer are sexes, stages or copies of the label
MAX_CROSSED = 11  # and two such columns together have no more
PAIRS_PER_VALUE = 4  # so that one common value, such as a closing date, decides nothing
PLACES = [0, 1, *range(10, 20)]  # how far away lie a row itself, its closest, and those a little further off
# The rows further off must disagree this much, as a share of what any two rows do, or else the order
# predicts the class. A key that divides the rows is evidence in itself, so less is asked of it.
MIN_CHANGE, MIN_CHANGE_BY_KEY = 0.7, 0.45
MIN_EXCESS = 0.4  # of the agreement that those rows leave to be gained
MIN_GAIN = 0.05  # in accuracy, if a method recognised every patient; in a long table, three standard errors
MIN_EVIDENCE = 8  # a log likelihood ratio, equal to four standard errors


def suspicion(sheet: Sheet, table: Contents) -> str:
    """The question to ask if rows that a split could part seem to be one patient's; otherwise nothing."""
    if table.y is None:
        return ""
    # Copies stay in one fold, as a group does, so each counts once.
    y = table.y[~pd.Series(map(bytes, table.X.to_numpy())).duplicated()].dropna()
    if table.groups is not None:
        y = y[~table.groups[y.index].duplicated()]
    if len(y) <= max(PLACES):
        return ""
    y = y.sample(frac=1, random_state=0)[:MAX_ROWS]  # shuffled, so that the file's order breaks no tie
    classes = pd.factorize(y)[0]

    answers: dict = {}
    for keys, orders in _candidates(sheet, table.columns, y.index):
        if merit := min(_merit_as_key(classes, ranks) for ranks in orders):
            answer = f"{option('group', keys)} ({len(set(orders[0])):,} patients in {len(y):,} rows)"
            # A patient's age ties their rows nearly as well as their code, which should come first. So should
            # one column before two.
            merit *= prod(0.72 if key in table.X else 0.9 for key in keys)
            answers.setdefault(round(merit, 9), answer)  # keys of equal merit divide the rows alike

    measured = table.X.loc[y.index, table.sources == table.X.columns]  # no category
    advice = " with `group=`. You may have to add one."
    if answers:
        alike = "Rows that share a code or a value"
        advice = "\n    ".join(
            [". The likeliest come first:", *(answers[merit] for merit in nlargest(3, answers))]
        )
    elif _has_runs(classes[np.argsort(y.index)]):
        alike = "Neighbouring rows"
    elif _has_twins(measured, classes):
        alike = "Rows with nearly the same measurements"
    else:
        return ""
    return (
        f"Whose rows are these? {alike} agree in {y.name!r} as one patient's visits do. If they are visits, "
        "a method could score well just by recognising the patients.\n"
        f"- If patients recur, name the column or columns that say who they are{advice}\n"
        f"- If each row is a different person, say so: {option('group', ['none'])}"
    )


def _candidates(sheet: Sheet, columns: list[Column], rows: pd.Index) -> Iterator[tuple]:
    """Each way to divide the rows by one key or two, with the rows' ranks in every order of those keys."""
    pairable = {}
    for place, column in enumerate(columns):
        is_outer = min(place, len(columns) - place) <= EDGE_COLUMNS
        if column.kind in ("identifier", "text") or (is_outer and column.kind != "label"):
            for key, values, has_order in _keys_in(sheet, column, rows):
                ranks = pd.factorize(values, sort=has_order)[0]
                yield [key], [ranks]
                if 0 < ranks.max() < len(rows) / 2 and (key == column.name or not has_order):
                    pairable[key] = ranks

    for pair in [*combinations(list(pairable)[:PAIRED_COLUMNS], 2), *pairwise(pairable)]:
        first, second = map(pairable.__getitem__, pair)
        orders = [first * len(rows) + second, second * len(rows) + first]
        if len(set(orders[0])) > max(MAX_CROSSED, len(set(first)), len(set(second))):  # finer than either
            yield pair, orders


def _keys_in(sheet: Sheet, column: Column, rows: pd.Index) -> Iterator[tuple]:
    """The column and the parts of its codes, and whether the order of each could predict the class."""
    name, is_number = column.name, column.kind == "number"
    values = (pd.Series(column.values) if is_number else codes_in(sheet, name))[rows]
    yield name, values, is_number
    if column.kind == "date" or values.nunique() <= (0.9 * values.count() if is_number else MIN_VALUES):
        return
    if is_number and any(column.found % 1):  # patient 101's second visit may be 101.2
        yield f"{name}:1", values // 1, True
        return

    codes = codes_in(sheet, name)[rows]
    if np.ptp(pd.to_numeric(codes.values, errors="coerce")) < len(sheet.row_numbers):
        return  # it only counts the rows
    parts = parts_of(codes)
    counts = parts.str.len()
    for place in range(int(counts.median()) if counts.std() < 0.5 else 1):  # free text has no fixed places
        yield f"{name}:{place + 1}", parts.str[place], False
    yield f"{name}:last", parts.str[-1], False
    for cut in ("-1", "-2", "+1"):
        yield f"{name}:{cut}", part_of(codes, cut).str.zfill(20), True  # padded, to sort as numbers do


def _merit_as_key(classes: Integers, ranks: Integers) -> float:
    """Above 0 if rows of one value agree as rows of adjacent values do not. A truer key gets more."""
    order = np.argsort(ranks, kind="stable")
    classes = classes[order]
    _, starts, value, sizes = np.unique(
        ranks[order], return_index=True, return_inverse=True, return_counts=True
    )
    if np.sum(sizes > 1) < MIN_VALUES:
        return 0
    later = np.flatnonzero(np.diff(value) == 0) + 1  # the rows that follow one of the same value
    adjacent = np.add.outer([-1, 1], value[later]).clip(0, len(sizes) - 1)
    partners = starts[adjacent] + later % sizes[adjacent]
    weights = np.minimum(1, PAIRS_PER_VALUE / (sizes[value[later]] - 1))
    gain = _gain(classes, np.vstack([later, later - 1, partners]), weights, MIN_CHANGE_BY_KEY)
    share = len(later) / len(ranks)
    # A key that merges patients ties more rows and agrees less, so agreement must weigh more.
    return share * gain**3 if share * gain > min(MIN_GAIN, 1.5 / np.sqrt(len(ranks))) else 0


def _has_runs(classes: Integers) -> bool:
    """Whether a row's class tells much more about the next row than about those further on."""
    is_sorted = np.count_nonzero(np.diff(classes)) < MIN_VALUES * classes.max()
    count = len(classes)
    rows = np.add.outer(PLACES, range(count)) % count
    return not is_sorted and _gain(classes, rows, np.ones(count)) > 0


def _has_twins(X: pd.DataFrame, classes: Integers) -> bool:
    """Whether the nearest row by its measurements tells much more than the next nearest do."""
    points = ((X - X.mean()) / X.std()).fillna(0).to_numpy()
    distances = (points**2).sum(axis=1) - 2 * points[:500] @ points.T  # less a constant for each row
    np.fill_diagonal(distances, -np.inf)
    # Two rows are often each other's nearest, so each counts for half.
    return _gain(classes, np.argsort(distances).T[PLACES], np.full(len(distances), 0.5)) > 0


def _gain(classes: Integers, rows: Integers, weights: np.ndarray, min_change: float = MIN_CHANGE) -> float:
    """The rows' agreement with their closest, beyond chance; 0 unless those further off plainly lack it.

    `rows` has a line of positions for the rows themselves, one for their closest, and some for those further.
    """
    own, closest, *further = classes[rows]
    shares = np.bincount(classes) / len(classes)
    agreement = [own == closest, np.mean(own == further, axis=0), shares[own]]
    seen, nearby, chance = np.average(agreement, axis=1, weights=weights)
    expected = max(nearby, chance)
    if 1 - expected <= min_change * (1 - chance) or seen - expected <= MIN_EXCESS * (1 - expected):
        return 0
    evidence = weights.sum() * rel_entr([seen, 1 - seen], [expected, 1 - expected]).sum()
    return seen - chance if evidence > MIN_EVIDENCE else 0
