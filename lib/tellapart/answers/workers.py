"""Running a function over a stream on several cores, with the results in order."""

import os
import pickle
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import cycle
from typing import Any, TypeVar

from tellapart.answers.channel import Channel
from tellapart.errors import TellapartError

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass
class _Worker:
    process: int
    tasks: Channel
    results: Channel


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    work: Callable[[Task], Result], tasks: Iterator[Task], jobs: int
) -> Iterator[Result]:
    """Like `map`. Workers are forked, so they share the memory of whatever `work` holds.

    A thread hands out the tasks, so a result never waits for the next task to arrive. The channels
    fill up if results are not taken, which bounds the memory.
    """
    workers: list[_Worker] = []
    turns: queue.SimpleQueue[_Worker | BaseException | None] = queue.SimpleQueue()
    try:
        for _ in range(jobs):
            workers.append(_fork(work, workers))
        threading.Thread(target=_hand_out, args=(tasks, workers, turns), daemon=True).start()
        while turn := turns.get():
            if isinstance(turn, BaseException):
                raise turn
            try:
                result = turn.results.receive()
            except (EOFError, OSError, pickle.UnpicklingError):
                raise TellapartError(
                    "a worker process died, perhaps for lack of memory. Run again with --jobs 1"
                ) from None
            if isinstance(result, Exception):
                raise result
            yield result
    finally:
        for worker in workers:
            os.kill(worker.process, signal.SIGKILL)
        for worker in workers:
            os.waitpid(worker.process, 0)
            worker.results.close_receiver()


def _hand_out(tasks: Iterator[Any], workers: list[_Worker], turns: queue.SimpleQueue[Any]) -> None:
    try:
        for worker, task in zip(cycle(workers), tasks):
            turns.put(worker)
            worker.tasks.send(task)
        turns.put(None)
    except BaseException as error:
        turns.put(error)


def _fork(work: Callable[[Any], Any], others: list[_Worker]) -> _Worker:
    tasks, results = Channel(), Channel()
    if process := os.fork():
        tasks.close_receiver()
        results.close_sender()
        return _Worker(process, tasks, results)
    try:
        # On Ctrl-C the parent ends the workers. If it is killed, its closed channels end them.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for worker in (*others, _Worker(0, tasks, results)):
            worker.tasks.close_sender()
            worker.results.close_receiver()
        while True:
            task = tasks.receive()
            try:
                result = work(task)
            except Exception as error:
                result = error
            results.send(result)
    finally:
        os._exit(0)
