"""One real scheduler, and `dask worker` processes, on the loopback interface."""

import os
import subprocess
import sys
import time

import pytest

distributed = pytest.importorskip("distributed")


class Machines:
    def __init__(self, client, folder):
        self.client, self.address, self._folder, self.workers = client, client.scheduler.address, folder, []

    def start(self, **environment):
        """The workers have one thread and two by turns."""
        options = {"nthreads": 1 + len(self.workers) % 2, "memory-limit": 0, "local-directory": self._folder}
        options |= {"host": "127.0.0.1", "dashboard-address": "127.0.0.1:0"}
        command = [sys.executable, "-m", "dask", "worker", self.address, "--no-nanny", "--no-dashboard"]
        command += [f"--{name}={value}" for name, value in options.items()]
        with (self._folder / "workers.log").open("a") as log:
            self.workers.append(subprocess.Popen(command, env=os.environ | environment, stdout=log, stderr=log))

    def kill(self, number=-1):
        worker = self.workers.pop(number)
        worker.kill()
        worker.wait()

    def resize(self, n_workers):
        while len(self.workers) > n_workers:
            self.kill()
        while len(self.workers) < n_workers:
            self.start()
        while len(self.client.nthreads()) != n_workers:
            assert all(worker.poll() is None for worker in self.workers), (self._folder / "workers.log").read_text()
            time.sleep(0.05)
        return self


@pytest.fixture(scope="module")
def machines(tmp_path_factory):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=0, **options) as scheduler,
        distributed.Client(scheduler.scheduler_address, set_as_default=False) as client,
    ):
        machines = Machines(client, tmp_path_factory.mktemp("cluster"))
        try:
            yield machines
        finally:
            machines.resize(0)
