"""Spreads reading and drawing over a few processes."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")
MOST = 4  # Each holds matplotlib, and the report may run on a login node.


def spread(function: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
    count = min(MOST, len(os.sched_getaffinity(0)), len(items))
    if count < 2:
        return [function(item) for item in items]
    pool = ProcessPoolExecutor(count, get_context("fork"))
    try:
        return list(pool.map(function, items, chunksize=1 + len(items) // 100))
    finally:
        pool.shutdown(cancel_futures=True)
