"""Run notebooks side by side. Each kernel is a process already, so threads are enough to drive them."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TypeVar

from loky import cpu_count  # counts only the cores that a container or a batch job may use
from tqdm import tqdm

Item = TypeVar("Item")
Cancelled = Callable[[], bool]


def side_by_side(
    work: Callable[[Item, Cancelled], None], items: Iterable[Item], jobs: int | None, unit: str
) -> None:
    """Start ``work(item, cancelled)`` for each item in turn, `jobs` at a time, under a progress bar.

    A failure or Ctrl-C drops the queue, and turns ``cancelled()`` true so that the kernels end.
    """
    left = threading.Event()
    pool = ThreadPoolExecutor(jobs or cpu_count())
    try:
        futures = [pool.submit(work, item, left.is_set) for item in items]
        for future in tqdm(as_completed(futures), total=len(futures), unit=unit):
            future.result()
    finally:
        left.set()
        pool.shutdown(cancel_futures=True)
