import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux, where the command forks")
SCRIPT = """
import os, pathlib, sys, time
import geneweft as gw
from geneweft.runtime.forking import meanwhile, owns_process

owns_process.set({owns})
file = pathlib.Path(sys.argv[1])
with gw.workers(threads=2), meanwhile(lambda: {job}) as result:
    {block}
    print(result() == os.getpid())
"""


def outcome(file, owns=True, job="os.getpid()", block="pass"):
    command = [sys.executable, "-c", SCRIPT.format(owns=owns, job=job, block=block), file]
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
