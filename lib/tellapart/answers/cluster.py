"""Running a function over shards on Dask, which also retries what a lost worker was doing."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

from distributed import Client, LocalCluster, as_completed

from tellapart.answers.workers import usable_cores
from tellapart.errors import TellapartError

Result = TypeVar("Result")
_LOOPBACK = "127.0.0.1"
_CONNECT_SECONDS, _WORKER_SECONDS = 10, 300


def map_on_cluster(
    work: Callable[[str], Result], shards: Sequence[str], address: str, jobs: int | None
) -> Iterator[Result]:
    """Results as they finish. The address `local` starts `jobs` workers on this machine."""
    try:
        with ExitStack() as stack:
            cluster = address
            if address == "local":
                # Dask listens on every interface unless each of these is given.
                cluster = stack.enter_context(
                    LocalCluster(
                        n_workers=min(jobs or usable_cores(), len(shards)),
                        threads_per_worker=1,
                        host=_LOOPBACK,
                        dashboard_address=f"{_LOOPBACK}:0",
                        worker_dashboard_address=f"{_LOOPBACK}:0",
                        scheduler_kwargs={"dashboard": False},
                        silence_logs=logging.CRITICAL,
                    )
                )
            client = stack.enter_context(
                Client(cluster, timeout=_CONNECT_SECONDS, set_as_default=False)
            )
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            for future in as_completed(client.map(work, shards, pure=False), loop=client.loop):
                yield future.result()
    except Exception as error:
        raise TellapartError(
            f"--cluster {address}: {error or type(error).__name__}. "
            "Check the address and that the workers have "
            "this tellapart, then run again; finished shards are kept"
        ) from error
