import os
import sys
import time

import psutil
import pytest

from nlpca_lib.numerics.workers import Workers


def test_one_job_stays_in_this_process():
    assert Workers(1).submit(os.getpid).result() == os.getpid()


def test_two_jobs_are_this_process_and_one_other_on_one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    workers = Workers(2)

    def where():
        time.sleep(0.1)
        return os.getpid(), os.environ["OPENBLAS_NUM_THREADS"]

    found = dict(future.result() for future in [workers.submit(where) for _ in range(4)])
    assert found.pop(os.getpid()) == "8"
    assert list(found.values()) == ["1"]
    with pytest.raises(ZeroDivisionError):
        workers.submit(divmod, 1, 0).result()


def test_the_other_process_preloads_and_ends_when_closed():
    workers = Workers(2)
    workers.preload("tabnanny")
    other, is_loaded = workers.submit(lambda: (os.getpid(), "tabnanny" in sys.modules)).result()
    assert is_loaded
    assert "tabnanny" not in sys.modules
    workers.close()
    assert not psutil.pid_exists(other)
