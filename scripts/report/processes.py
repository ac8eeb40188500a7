"""Spreads reading and drawing over a few processes. None outlives this one."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context, parent_process
from threading import Thread
from typing import TypeVar

Item = TypeVar("Item")
Made = TypeVar("Made")
MOST = 4  # Each holds matplotlib, and the report may run on a login node.


def follow_parent() -> None:
    """A pool's process would wait for ever for work from a parent that was killed."""

    def watch() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    Thread(target=watch, daemon=True).start()


def spread(function: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
    count = min(MOST, len(os.sched_getaffinity(0)), len(items))
    if count < 2:
        return [function(item) for item in items]
    pool = ProcessPoolExecutor(count, get_context("fork"), initializer=follow_parent)
    try:
        return list(pool.map(function, items, chunksize=1 + len(items) // 100))
    finally:
        pool.shutdown(cancel_futures=True)
