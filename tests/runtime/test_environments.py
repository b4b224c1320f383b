"""The places that geneweft must work in: threads, forks, several processes, and without a cache."""

import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import geneweft as gw
from geneweft.runtime import memory
from geneweft.runtime.parallel import on_threads, stop_if_cancelled, thread_count

VALUES = np.random.default_rng(0).normal(size=(900, 8))
SMALL_JOB = "import geneweft as gw; print(gw.distances([[0], [3]], metric='manhattan').values[0, 1])"


def heights(_=None):
    return gw.hierarchical(VALUES).heights.tolist()


def python(code, **environment):
    command = [sys.executable, "-c", code]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=os.environ | environment, text=True, **pipes)


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_from_several_threads_and_after_a_fork():
    expected = heights()
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(heights, range(4))) == [expected] * 4
    with multiprocessing.get_context("fork").Pool(2) as processes:
        assert processes.map_async(heights, range(2)).get(timeout=120) == [expected] * 2


def test_processes_that_start_at_once_compile_once_for_all(tmp_path):
    code = "import logging; logging.basicConfig(level='INFO'); " + SMALL_JOB
    first = [
        process.communicate() for process in [python(code, GENEWEFT_CACHE=str(tmp_path)) for _ in range(3)]
    ]
    assert [out for out, _ in first] == ["3.0\n"] * 3
    assert any("Compiling" in messages for _, messages in first)
    assert python(code, GENEWEFT_CACHE=str(tmp_path)).communicate() == ("3.0\n", "")


def test_without_a_writable_cache(tmp_path):
    (tmp_path / "file").touch()
    assert python(SMALL_JOB, GENEWEFT_CACHE=str(tmp_path / "file/cache")).communicate() == ("3.0\n", "")


def test_with_a_cache_that_is_full_or_damaged(tmp_path):
    full = "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN); "
    full += "resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10)); "
    for code in (full + SMALL_JOB, SMALL_JOB, SMALL_JOB):
        assert python(code, GENEWEFT_CACHE=str(tmp_path), PYTHONDONTWRITEBYTECODE="1").communicate() == (
            "3.0\n",
            "",
        )
        for file in tmp_path.rglob("*.nb?"):
            file.write_bytes(file.read_bytes()[:20])


def test_a_changed_callee_is_compiled_anew(tmp_path):
    header = "from geneweft.runtime.compilation import kernel\n"
    (tmp_path / "caller.py").write_text(header + "from callee import g\n@kernel\ndef f(): return g()\n")
    for number in (1, 22):
        (tmp_path / "callee.py").write_text(header + f"@kernel\ndef g(): return {number}\n")
        process = python(
            "import caller; print(caller.f())", PYTHONPATH=str(tmp_path), GENEWEFT_CACHE=str(tmp_path)
        )
        assert process.communicate()[0] == f"{number}\n"


def test_help_imports_nothing_heavy():
    code = "import sys; from geneweft.cli.main import run_command; run_command(['--help']); "
    code += "print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert python(code).communicate()[0].endswith("set()\n")


def test_a_batch_schedulers_grant_is_honoured(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert thread_count() == 1
    with gw.workers(threads=5):
        assert thread_count() == 5


def test_one_failed_task_stops_the_others():
    def task(number):
        while number:
            stop_if_cancelled()
        raise KeyboardInterrupt

    with gw.workers(threads=2), pytest.raises(KeyboardInterrupt):
        on_threads(task, range(50))


def test_a_containers_memory_limit_counts(tmp_path, monkeypatch):
    (tmp_path / "job/step").mkdir(parents=True)
    (tmp_path / "membership").write_text("0::/job/step\n")
    for group, limit in [("job", "1000000000"), ("job/step", "max")]:
        (tmp_path / group / "memory.max").write_text(limit)
        (tmp_path / group / "memory.current").write_text("900000000")
        (tmp_path / group / "memory.stat").write_text("anon 5\ninactive_file 200000000\n")
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    with pytest.raises(
        ValueError, match=r"Sorting needs about 2\.0 GB of memory, and 300 MB is available\. Wait"
    ):
        memory.require_memory(2e9, "Sorting", "Wait.")


def test_a_shells_memory_limit_counts():
    code = "import resource; resource.setrlimit(resource.RLIMIT_AS, (4 * 10**9,) * 2); "
    code += "import numpy as np, geneweft as gw; gw.distances(np.arange(30_000)[:, None], metric='manhattan')"
    assert "needs about 7.2 GB of memory" in python(code).communicate()[1]


def test_a_cache_that_cannot_be_written_is_still_read(tmp_path):
    python(SMALL_JOB, GENEWEFT_CACHE=str(tmp_path)).communicate()
    code = "import logging, os, tempfile; logging.basicConfig(level='INFO'); import numba, pandas; "
    code += "os.access = lambda *_, **__: False; os.mkdir = os.replace = tempfile.TemporaryFile = None; "
    assert python(code + SMALL_JOB, GENEWEFT_CACHE=str(tmp_path)).communicate() == ("3.0\n", "")


def test_a_kernel_keeps_its_nan_checks_whatever_was_compiled_before(tmp_path):
    code = "import numba, geneweft as gw; "
    code += "numba.njit(fastmath=True, error_model='numpy')(lambda x: x**2)(1.0); "
    code += "print(gw.impute([[1, 2, None], [1, 2, 3], [9, 9, 0]], n_neighbours=1).values[0, 2])"
    assert python(code, GENEWEFT_CACHE=str(tmp_path)).communicate()[0] == "3.0\n"
