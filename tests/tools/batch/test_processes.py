"""Whole sweeps with real kernels, signals, and a Dask cluster on the loopback address."""

import contextlib
import signal
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest

from nlpca_tools.main import main

pytestmark = pytest.mark.slow

# On Windows, SIGTERM kills outright, and is the only one that can be sent.
STOPS = ["SIGTERM"] if sys.platform == "win32" else ["SIGINT", "SIGTERM", "SIGKILL"]
# Each run logs its kernel. Seeds from 2 up then wait for as long as the file "hold" exists.
BODY = """\
import os, time
from pathlib import Path
Path(log, f"{seed} {os.getpid()} {os.getppid()}").touch()
while seed >= 2 and Path(log, "../hold").exists():
    time.sleep(0.05)"""
# What `record` publishes, without the import of pandas that would double the cost of a run.
RECORD = """\
import json
from IPython.display import publish_display_data
def record(**row):
    columns = json.dumps([[name, None, [value]] for name, value in row.items()])
    publish_display_data({}, {"nlpca_record": {"name": "results", "columns": columns}})"""
RESULT = "record(value=(float(Path(data).read_text()) + seed) / 7)"


@pytest.fixture
def case(write_notebook, tmp_path):
    write_notebook("study/mine.ipynb", BODY, RECORD, RESULT, parameters="seed = 0\ndata = ''\nlog = ''")
    (tmp_path / "log").mkdir()
    (tmp_path / "a.csv").write_text("1")
    sweep = tmp_path / "study/sweep.yml"
    sweep.write_text(
        f"notebook: mine.ipynb\nparameters: {{data: ../a.csv, log: {tmp_path / 'log'}}}\n"
        "grid: {seed: [1, 2, 3]}\noutputs: [log]"
    )
    commands = []

    def start(out, *options):
        commands.append(
            subprocess.Popen(
                [sys.executable, "-m", "nlpca_lib", "batch", sweep, "--out", tmp_path / out, *options]
            )
        )
        return commands[-1]

    yield SimpleNamespace(
        start=start,
        run=lambda out, *options: main(["batch", str(sweep), "--out", str(tmp_path / out), *options]),
        hold=tmp_path / "hold",
        started=lambda: sorted(tuple(map(int, file.name.split())) for file in tmp_path.glob("log/*")),
        values=lambda out: pd.read_csv(tmp_path / out / "results.csv")["value"],
    )
    for command in commands:
        command.kill()
        command.wait()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from distributed import LocalCluster

    with contextlib.chdir(tmp_path_factory.mktemp("workers")):
        local = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with local:
        yield local.scheduler_address


def alive(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def test_one_job_two_jobs_and_a_cluster_that_loses_a_worker_agree(case, cluster, tmp_path, wait_until):
    case.hold.touch()
    command = case.start("cluster", "--scheduler", cluster)
    wait_until(lambda: any(seed >= 2 for seed, _, _ in case.started()))
    seed, kernel, worker = case.started()[-1]
    psutil.Process(worker).kill()
    wait_until(lambda: not alive(kernel))
    case.hold.unlink()
    assert command.wait(300) == 0
    assert [each for each, _, _ in case.started()].count(seed) == 2
    assert case.run("one", "--jobs", "1") == case.run("two", "--jobs", "2") == 0
    assert len({(tmp_path / out / "results.csv").read_bytes() for out in ("one", "two", "cluster")}) == 1
    assert case.values("one").tolist() == pytest.approx([2 / 7, 3 / 7, 4 / 7], rel=1e-14)


@pytest.mark.parametrize("stop", STOPS)
def test_a_stopped_sweep_leaves_no_process_and_resumes(case, wait_until, stop):
    case.hold.touch()
    command = case.start("out", "--jobs", "2")
    wait_until(lambda: len(case.started()) == 3)
    children = psutil.Process(command.pid).children(recursive=True)
    command.send_signal(getattr(signal, stop))
    assert command.wait(120) != 0
    wait_until(lambda: not any(alive(child.pid) for child in children), seconds=20)
    case.hold.unlink()
    assert case.run("out") == 0
    assert [seed for seed, _, _ in case.started()] == [1, 2, 2, 3, 3]
    assert len(case.values("out")) == 3


def test_a_killed_command_leaves_no_kernel_on_the_cluster(case, cluster, wait_until):
    case.hold.touch()
    command = case.start("out", "--scheduler", cluster)
    wait_until(lambda: any(seed >= 2 for seed, _, _ in case.started()))
    command.kill()
    wait_until(lambda: not any(alive(kernel) for _, kernel, _ in case.started()), seconds=30)


def test_workers_read_their_own_copy_of_each_file(write_notebook, cluster, tmp_path):
    body = "import os\nrecord(at=os.path.realpath(data), text=open(data).read())"
    write_notebook("mine.ipynb", f"{RECORD}\n{body}", parameters="data = ''")
    (tmp_path / "a.csv").write_text("cells")
    sweep = tmp_path / "sweep.yml"
    sweep.write_text(f"notebook: mine.ipynb\ngrid: {{data: [absent.csv, a.csv, {tmp_path / 'a.csv'}]}}")
    assert main(["batch", str(sweep), "--out", str(tmp_path / "out"), "--scheduler", cluster]) == 1
    results = pd.read_csv(tmp_path / "out/results.csv")
    assert results["text"].tolist() == ["cells"] * 2
    assert not results["at"].str.startswith(str(tmp_path)).any()
    assert "cell [3]" in pd.read_csv(tmp_path / "out/runs.csv")["error"][0]
