"""A real scheduler and real workers, each a process of its own on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from distributed import Client

import geneweft as gw
from geneweft.runtime import dask_cluster
from geneweft.runtime.parallel import run_tasks

ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
ONE_RETRY = {"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": "1"}


class Cluster:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        self.scheduler = self._start("dask_scheduler", "--port", "0", "--scheduler-file", "scheduler.json")

    def connect(self):
        deadline = time.monotonic() + 60
        while not (written := self.folder / "scheduler.json").exists() or not written.read_text().endswith(
            "}"
        ):
            assert time.monotonic() < deadline and self.scheduler.poll() is None
            time.sleep(0.05)
        self.address = json.loads(written.read_text())["address"]
        self.client = Client(self.address, set_as_default=False)
        return self.client

    def fill(self, n_workers):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        for _ in range(n_workers - len(self.workers)):
            self.workers.append(self._start("dask_worker", self.address, "--no-nanny", "--nthreads", "1"))
        self.client.wait_for_workers(n_workers, timeout=60)

    def _start(self, program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.{program}", *arguments, *ON_LOOPBACK]
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env=os.environ | ONE_RETRY,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )


@contextmanager
def started(folder):
    cluster = Cluster(folder)
    try:
        with cluster.connect():
            yield cluster
    finally:
        for process in (*cluster.workers, cluster.scheduler):
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with started(tmp_path_factory.mktemp("dask")) as cluster:
        yield cluster


@pytest.fixture
def cluster(shared_cluster):
    shared_cluster.fill(2)
    return shared_cluster


@pytest.fixture(scope="module")
def data():
    random = np.random.default_rng(0)
    values = random.normal(size=(6, 12))[np.arange(600) % 6] + 1.5 * random.normal(size=(600, 12))
    return pd.DataFrame(values, [f"g{row}" for row in range(600)], [f"s{column}" for column in range(12)])


def sets(data):
    return {f"set{first}": list(data.index[first::6][: 20 + first]) for first in range(24)}


def own_method(data):
    def thirds(rows, n_clusters):
        return pd.qcut(rows.values[:, 0], n_clusters, labels=False)

    return gw.stability(data, thirds, n_clusters=3, n_draws=4).table


def cohort(data):
    random = np.random.default_rng(1)
    values = data.to_numpy() @ random.normal(size=(12, 40)) + random.normal(0, 3, (600, 40))
    return pd.DataFrame(values, data.index).add_prefix("GSM")


def preservation(data):
    old, new = cohort(data).iloc[:, :20], cohort(data).iloc[:, 20:]
    return gw.preservation(old, np.arange(600) % 12 + 1, new, n_permutations=20).table


def nested_subtypes(_):
    """Groups that shade into each other take draws. Each call has its own order of genes and samples."""
    values = np.random.default_rng(0).normal(size=(200, 80)) + (
        np.arange(200)[:, None] // 40 == np.arange(80) % 4
    )
    shuffled = pd.DataFrame(values).sample(frac=1).sample(frac=1, axis=1)
    return gw.subtypes(shuffled).to_frame().sort_values("id", ignore_index=True)


JOBS = {
    "a cohort's modules": lambda data: gw.gene_modules(cohort(data)).to_frame(),
    "a series' modules": lambda data: gw.gene_modules(data, n_draws=4).table,
    "preservation": preservation,
    "subtypes": nested_subtypes,
    "bootstrap": lambda data: gw.stability(data, gw.kmeans, n_clusters=6, n_draws=6).partition.to_frame(),
    "own method": own_method,
    "consensus": lambda data: gw.consensus(data[:60], gw.hierarchical, n_draws=32).matrix(4),
    "branch support": lambda data: gw.branch_support(data[:12], n_draws=2).frequencies,
    "gap": lambda data: gw.gap_statistic(data[:60], gw.kmeans, n_draws=4).table,
    "k-means starts": lambda data: gw.kmeans(data, n_clusters=9).to_frame(),
    "compare": lambda data: gw.compare(data[:90], methods=["ward", "kmeans"], n_draws=2, n_folds=2).table,
    "GSEA": lambda data: gw.gsea(data, np.arange(12.0), sets(data), n_permutations=300).table,
    "TANGO": lambda data: gw.enrich(pd.Series(np.arange(600) // 9 % 7 + 1, data.index), sets(data)).table,
    "classifiers": lambda data: gw.classify_genes(data, sets(data)).table,
}


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_a_cluster_gives_exactly_the_result_of_threads(cluster, data, job, monkeypatch):
    with gw.workers(threads=2):
        expected = job(data)
    sent, run = [], dask_cluster.run
    monkeypatch.setattr(dask_cluster, "run", lambda *arguments: sent.append(1) or run(*arguments))
    with gw.workers(scheduler=cluster.client):
        found = job(data)
    assert sent
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


def test_data_travel_to_each_worker_once(cluster, tmp_path):
    def arrive(log):
        with log.open("a") as file:
            file.write(f"{os.getpid()}\n")

    class Parcel:
        def __reduce__(self):
            return arrive, (tmp_path / "arrivals",)

    def work(parcel, task):
        time.sleep(0.02)
        return os.getpid()

    with gw.workers(scheduler=cluster.client):
        by_task = run_tasks(work, Parcel(), range(40), "Working")
    once_each = {worker.pid: 1 for worker in cluster.workers}
    assert set(by_task) == set(once_each)
    assert Counter(map(int, (tmp_path / "arrivals").read_text().split())) == once_each


def test_the_command_takes_a_scheduler(cluster, data, command, tmp_path):
    data.to_csv(tmp_path / "data.csv")
    line = ("compare", tmp_path / "data.csv", "--methods", "kmeans", "-k", 3, "--n-draws", 2, "--n-folds", 2)

    def n_executed():
        return sum(cluster.client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = n_executed()
    assert command(*line, "--scheduler", cluster.address).out == command(*line).out
    assert n_executed() > before


def test_errors_of_tasks_and_unsendable_methods_come_back_plainly(cluster, data):
    lock = threading.Lock()
    with gw.workers(scheduler=cluster.client):
        with pytest.raises(gw.GeneweftError, match="a label for each"):
            gw.consensus(data, lambda rows, k: [1], n_draws=4)
        with pytest.raises(gw.GeneweftError, match="cannot be sent to the Dask workers"):
            gw.consensus(data, lambda rows, k: lock, n_draws=4)


def test_workers_of_another_version_are_refused(cluster, data, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_version", lambda: "0.0.0")
    with gw.workers(scheduler=cluster.client), pytest.raises(gw.GeneweftError, match="Install the same"):
        gw.kmeans(data, n_clusters=3)


def test_ctrl_c_cancels_the_tasks_and_leaves_the_cluster_running(cluster, tmp_path):
    caller = os.getpid()

    def work(folder, task):
        (folder / str(task)).touch()
        if len(list(folder.iterdir())) >= 3 and not (folder / "sent").exists():
            (folder / "sent").mkdir()  # fails in a second worker, so the signal is sent once
            os.kill(caller, signal.SIGINT)
        time.sleep(0.2)

    with gw.workers(scheduler=cluster.client):
        with pytest.raises(KeyboardInterrupt):
            run_tasks(work, tmp_path, range(100), "Working")
        assert run_tasks(pow, 2, range(8), "Working") == [2**power for power in range(8)]
    assert len(list(tmp_path.iterdir())) < 50


def test_a_task_that_kills_every_worker_gives_a_message(cluster):
    with gw.workers(scheduler=cluster.client), pytest.raises(gw.GeneweftError, match="more memory"):
        run_tasks(lambda _, task: os.kill(os.getpid(), signal.SIGKILL), None, [0], "Working")
    assert [worker.wait(timeout=10) for worker in cluster.workers] == [-signal.SIGKILL] * 2


def test_a_worker_killed_in_mid_run_changes_nothing(cluster, data, tmp_path):
    workers = [worker.pid for worker in cluster.workers]

    def method(rows, n_clusters, seed):
        # The first worker to get here is killed in its third draw.
        if os.getpid() in workers:
            with (tmp_path / "calls").open("a") as file:
                file.write(f"{os.getpid()}\n")
            calls = (tmp_path / "calls").read_text().split()
            if calls[0] == str(os.getpid()) and calls.count(calls[0]) == 3:
                os.kill(os.getpid(), signal.SIGKILL)
            time.sleep(0.02)
        return gw.kmeans(rows, n_clusters=n_clusters, n_starts=1, seed=seed)

    with gw.workers(scheduler=cluster.client):
        found = gw.stability(data, method, n_clusters=6, n_draws=32)
    victim = cluster.workers[workers.index(int((tmp_path / "calls").read_text().split()[0]))]
    assert victim.wait(timeout=10) == -signal.SIGKILL
    pd.testing.assert_frame_equal(found.table, gw.stability(data, method, n_clusters=6, n_draws=32).table)


def test_no_workers_and_a_lost_scheduler_give_messages_not_hangs(data, tmp_path, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_POLL_SECONDS", 0.05)
    with started(tmp_path) as empty, gw.workers(scheduler=empty.address):
        with monkeypatch.context() as patch, pytest.raises(gw.GeneweftError, match="has no workers"):
            patch.setattr(dask_cluster, "_WORKER_SECONDS", 0.1)
            gw.kmeans(data, n_clusters=3)
        threading.Timer(0.2, empty.scheduler.kill).start()
        with pytest.raises(gw.GeneweftError, match="connection to the Dask scheduler is lost"):
            gw.kmeans(data, n_clusters=3)


@pytest.mark.parametrize("listening", [False, True], ids=["refused", "silent"])
def test_a_wrong_address_gives_a_message(command, monkeypatch, listening):
    monkeypatch.setattr(dask_cluster, "_CONNECT_SECONDS", 0.3)
    with socket.socket() as own:
        own.bind(("127.0.0.1", 0))
        if listening:
            own.listen()
        address = f"127.0.0.1:{own.getsockname()[1]}"
        outcome = command("compare", "data.csv", "--scheduler", address, fails=True)
    assert f"No Dask scheduler answers at {address}" in outcome.err


def test_the_address_of_the_dashboard_gives_a_message(cluster, monkeypatch):
    monkeypatch.setattr(dask_cluster, "_CONNECT_SECONDS", 0.3)
    dashboard = f"127.0.0.1:{cluster.client.scheduler_info()['services']['dashboard']}"
    with pytest.raises(gw.GeneweftError, match="No Dask scheduler answers"), gw.workers(scheduler=dashboard):
        pass


def test_what_is_neither_an_address_nor_a_client_is_refused():
    with pytest.raises(gw.GeneweftError, match="must be an address"), gw.workers(scheduler=8786):
        pass
