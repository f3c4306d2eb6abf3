"""A real Dask scheduler with two worker processes, on loopback."""

import gc
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Cluster(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@contextmanager
def dask_cluster(folder):
    """`with dask_cluster(tmp_path) as cluster: ...`. Each worker has one thread, and is not restarted."""
    from distributed import Client

    processes, file = [], Path(folder) / "scheduler.json"

    def start(program, *options):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", "--host", "127.0.0.1", *options]
        command += ["--scheduler-file", str(file), "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        environment = {**os.environ, "DASK_TEMPORARY_DIRECTORY": str(folder)}
        processes.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1", "--memory-limit", "0")
        while not file.exists():
            assert processes[0].poll() is None, "the scheduler did not start"
            time.sleep(0.05)
        gc.collect()  # A client gives up if its thread takes long to start, as when it has garbage to free.
        with Client(scheduler_file=str(file), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield Cluster(address, processes[0], processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()
