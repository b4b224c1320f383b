import json
import subprocess
import sys

import numpy as np
import pytest

import geneweft as gw

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, where the command forks")
SCRIPT = """
import os, pathlib, sys, time
import geneweft as gw
from geneweft.runtime.forking import delegated, meanwhile, owns_process, standing_by

owns_process.set({owns})
file = pathlib.Path(sys.argv[1])
with gw.workers(threads=2), {start} as result:
    {block}
    print(result() == os.getpid())
"""


def outcome(file, owns=True, job="os.getpid()", block="pass", start="meanwhile(lambda: {})"):
    command = [sys.executable, "-c", SCRIPT.format(owns=owns, start=start.format(job), block=block), file]
    environment = {"env": {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": ":".join(sys.path)}}
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **environment)


@pytest.mark.parametrize("owns", [True, False])
def test_only_the_command_forks(tmp_path, owns):
    assert outcome(tmp_path / "file", owns).stdout == f"{not owns}\n"


def test_the_forks_error_is_raised_once_and_by_the_caller(tmp_path):
    assert outcome(tmp_path / "no/file", job="file.touch()").stderr.count("FileNotFoundError") == 1


def test_an_error_in_the_block_ends_the_fork(tmp_path):
    assert "ZeroDivisionError" in outcome(tmp_path / "file", job="time.sleep(1000)", block="1 / 0").stderr


def test_the_forks_messages_come_when_its_result_is_taken(tmp_path):
    job, block = "print('second', file=sys.stderr)", "time.sleep(0.2); print('first', file=sys.stderr)"
    assert outcome(tmp_path / "file", job=job, block=block).stderr.split() == ["first", "second"]


DELEGATED = "standing_by('wave'), delegated({}, is_small=True)"


def test_the_fork_that_stood_by_does_the_job(tmp_path):
    assert outcome(tmp_path / "file", job="os.getpid", start=DELEGATED).stdout == "False\n"


def test_the_job_is_done_though_the_fork_that_stood_by_is_gone(tmp_path):
    start = DELEGATED.replace("wave", "no_such_module")
    assert outcome(tmp_path / "file", job="os.getpid", start=start).stdout == "True\n"


def test_the_commands_forks_change_no_file(tmp_path):
    random = np.random.default_rng(0)
    values = random.normal(size=(300, 4)) @ np.eye(4)[:, np.arange(40) % 4] + random.normal(size=(300, 40))
    gw.write(values + 8, tmp_path / "in.tsv")
    (tmp_path / "sets.gmt").write_text("\t".join(["first", "na", *map(str, range(30))]))
    records = []
    for threads in ("1", "2"):
        command = [sys.executable, "-c", "from geneweft.cli.main import main; main()", "run", "in.tsv"]
        command += ["--gene-sets", "sets.gmt", "--threads", threads, "-o", "out"]
        said = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stderr
        files = json.loads((tmp_path / "out/run.json").read_text())["files"]
        records.append(([line for line in said.splitlines() if not line.startswith("Compiling")], files))
    assert "overview.png" in files
    assert records[0] == records[1]
