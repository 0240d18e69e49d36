"""What a benchmark module declares, and how it is measured.

A module defines `comparisons()`, which yields :class:`Comparison`, and `growth()`, which yields
:class:`Growth`.
"""

import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

Work = Callable[[], Any]
Row = dict[str, Any]

SECONDS_PER_TIMING = 0.5


@dataclass
class Comparison:
    """One piece of work, done by us and by a peer. Only `ours()` and `theirs()` are timed."""

    work: str
    ours: Work
    peer: str
    theirs: Work
    measure: str  # what `quality` returns, and what counts as equal
    quality: Callable[[Any], float]  # of what `ours()` or `theirs()` returned
    equal: Callable[[float, float], bool]  # is our quality (first) as good as theirs (second)?
    target: float | None = None  # the speed-up aimed for


@dataclass
class Growth:
    """One piece of work at several sizes. `prepare(n_rows)` makes the data and returns what is timed."""

    work: str
    rows: Sequence[int]
    prepare: Callable[[int], Work]


def best_seconds(*runs: tuple[Work, int]) -> list[float]:
    """The shortest wall time of each (work, BLAS threads), taking turns so that they share any noise."""
    times: list[list[float]] = [[] for _ in runs]
    for turn in range(1, 6):
        for (work, threads), taken in zip(runs, times, strict=True):
            with threadpool_limits(threads):
                while sum(taken) < SECONDS_PER_TIMING * turn / 5:
                    start = time.perf_counter()
                    work()
                    taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def peak_megabytes(work: Work) -> float:
    """The most that Python and NumPy hold at once during the work, beyond its inputs."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def compare(case: Comparison) -> Row:
    """Time, memory and quality of both sides on one BLAS thread, and our time on two."""
    with threadpool_limits(1):  # these first calls also warm caches and compile
        our_quality, their_quality = case.quality(case.ours()), case.quality(case.theirs())
        our_memory, their_memory = peak_megabytes(case.ours), peak_megabytes(case.theirs)
    ours, theirs, two_threads = best_seconds((case.ours, 1), (case.theirs, 1), (case.ours, 2))
    equal = case.equal(our_quality, their_quality)
    met = equal and theirs / ours >= (case.target or 0)
    return {
        "Work": case.work,
        "Peer": case.peer,
        "Time, ours / peer": f"{duration(ours)} / {duration(theirs)}",
        "Peak MB, ours / peer": f"{our_memory:.1f} / {their_memory:.1f}",
        "Quality, ours / peer": f"{our_quality:.4g} / {their_quality:.4g} ({case.measure})",
        "Equal": "yes" if equal else "**no**",
        "Speed-up": f"{theirs / ours:,.1f}×",
        "Target": f"{case.target:g}×, {'met' if met else '**missed**'}" if case.target else "none",
        "Our time, two threads ÷ one": f"{two_threads / ours:.2f}",
    }


def grow(series: Growth) -> Iterator[Row]:
    """Time and memory at each size, on one BLAS thread."""
    for n_rows in series.rows:
        work = series.prepare(n_rows)
        with threadpool_limits(1):
            memory = peak_megabytes(work)
        yield {"work": series.work, "rows": n_rows, "seconds": best_seconds((work, 1))[0], "MB": memory}


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
