"""Running a function over a stream on several cores, with the results in order."""

import os
import pickle
import queue
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, TypeVar

from tellapart.errors import TellapartError
from tellapart.records.source import widen_pipe

Task = TypeVar("Task")
Result = TypeVar("Result")


@dataclass
class _Worker:
    process: int
    tasks: IO[bytes]
    results: IO[bytes]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(
    work: Callable[[Task], Result], tasks: Iterator[Task], jobs: int
) -> Iterator[Result]:
    """Like `map`. Workers are forked, so they share the memory of whatever `work` holds.

    A thread hands out the tasks, so a result never waits for the next task to arrive. The pipes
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
                result = pickle.load(turn.results)
            except (EOFError, pickle.UnpicklingError):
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
            worker.results.close()


def _hand_out(tasks: Iterator[Any], workers: list[_Worker], turns: queue.SimpleQueue[Any]) -> None:
    try:
        for number, task in enumerate(tasks):
            worker = workers[number % len(workers)]
            turns.put(worker)
            _send(task, worker.tasks)
        turns.put(None)
    except BaseException as error:
        turns.put(error)
    finally:
        for worker in workers:
            with suppress(OSError):
                worker.tasks.close()


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def _pipe() -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    widen_pipe(writing)
    return open(reading, "rb"), open(writing, "wb")


def _fork(work: Callable[[Any], Any], others: list[_Worker]) -> _Worker:
    (tasks_in, tasks_out), (results_in, results_out) = _pipe(), _pipe()
    if process := os.fork():
        tasks_in.close()
        results_out.close()
        return _Worker(process, tasks_out, results_in)
    try:
        # On Ctrl-C the parent ends the workers. If it is killed, the closed pipes end them.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        for parents in (*others, _Worker(0, tasks_out, results_in)):
            parents.tasks.close()
            parents.results.close()
        while True:
            task = pickle.load(tasks_in)
            try:
                result = work(task)
            except Exception as error:
                result = error
            _send(result, results_out)
    finally:
        os._exit(0)
