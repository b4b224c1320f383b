import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import geneweft as gw
from geneweft.pipeline.folder import output_folder, read_record


def save(folder, record="run.json", **files):
    with output_folder(folder, record, files) as draft:
        for name, text in files.items():
            (draft / name).write_text(text)


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir() if file.name != "run.json"}


def test_a_new_result_replaces_the_old_and_leaves_other_files(tmp_path):
    save(tmp_path, a="1", b="1", edited="1")
    (tmp_path / "mine").write_text("notes")
    (tmp_path / "edited").write_text("changed")
    save(tmp_path, a="2")
    assert contents(tmp_path) == {"a": "2", "mine": "notes", "edited": "changed"}


def test_another_command_adds_to_a_result(tmp_path):
    save(tmp_path, a="1")
    save(tmp_path, "enrich.json", b="2")
    assert (tmp_path / "a").read_text() == "1"
    assert read_record(tmp_path / "run.json")["format_version"] == 2


@pytest.mark.parametrize("name", ["a", "run.json"])
def test_a_users_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(ValueError, match=f"holds {name}, which geneweft did not write"):
        save(tmp_path, a="1")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["{}"]


def test_a_record_cannot_have_files_elsewhere_deleted(tmp_path):
    save(tmp_path / "other", a="1")
    save(tmp_path / "out", a="1")
    record = read_record(tmp_path / "out/run.json")
    record["files"]["../other/a"] = record["files"]["a"]
    (tmp_path / "out/run.json").write_text(json.dumps(record))
    save(tmp_path / "out", b="2")
    assert (tmp_path / "other/a").exists()


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")])
def test_a_failed_run_leaves_things_as_they_were(tmp_path, fault):
    save(tmp_path / "old", a="1")
    for folder in ("old", "new"):
        with pytest.raises(type(fault)), output_folder(tmp_path / folder, "run.json") as draft:
            (draft / "a").write_text("half")
            raise fault
    assert contents(tmp_path / "old") == {"a": "1"}
    assert not (tmp_path / "new").exists()


def test_a_folder_without_write_permission_is_refused(tmp_path, monkeypatch):
    save(tmp_path, a="1")
    mkdir = Path.mkdir

    def refusing(path, *arguments, **options):  # the superuser is never refused for real
        if path.parent == tmp_path:
            raise PermissionError(errno.EACCES, "Permission denied")
        return mkdir(path, *arguments, **options)

    monkeypatch.setattr(Path, "mkdir", refusing)
    with pytest.raises(ValueError, match=r"Cannot write into .*: Permission denied"):
        save(tmp_path, a="2")
    assert contents(tmp_path) == {"a": "1"}


KILLED = """
import os, pathlib, signal, sys
from geneweft.pipeline.folder import output_folder
replace, moves = pathlib.Path.replace, iter(range(int(sys.argv[2]), -1, -1))
def dying(self, target):
    if next(moves) == 0:
        os.kill(os.getpid(), signal.SIGKILL)
    return replace(self, target)
pathlib.Path.replace = dying
with output_folder(sys.argv[1], "run.json") as draft:
    (draft / "a").write_text("2")
    if sys.argv[2] == "9":
        os.kill(os.getpid(), signal.SIGKILL)
    (draft / "b").write_text("2")
"""


@pytest.mark.parametrize(("moment", "survivor"), [("9", "1"), ("0", "2"), ("1", "2"), ("2", "2")])
def test_after_a_kill_there_is_one_whole_result(tmp_path, moment, survivor):
    save(tmp_path, a="1", b="1")
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path, moment]).returncode == -signal.SIGKILL
    assert (tmp_path / "run.json").exists() == (survivor == "1")
    with pytest.raises(KeyboardInterrupt), output_folder(tmp_path, "run.json"):
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"a": survivor, "b": survivor}
    assert (tmp_path / "run.json").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_long_work_and_leaves_nothing(tmp_path, stop):
    gw.write(np.random.default_rng(0).random((60_000, 12)).round(3), tmp_path / "in.tsv")
    arguments = ["cluster", "in.tsv", "-o", "out", "--metric", "kendall", "--linkage", "centroid"]
    command = [Path(sys.executable).with_name("geneweft"), *arguments]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Read"))
        time.sleep(1)
        process.send_signal(stop)
        message = process.stderr.read()
    assert process.returncode == 130
    assert "Interrupted" in message
    assert "Traceback" not in message
    assert os.listdir(tmp_path) == ["in.tsv"]  # noqa: PTH208
