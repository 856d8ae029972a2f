"""Many grammars give the same comparison here, in processes and on a cluster."""

import os

import pytest

from grambits.base import parallel
from grambits.judging.comparing.compare import compare
from grambits.scoring.settings import Settings


@pytest.fixture
def compared(write, tmp_path):
    for number in range(11):
        write(f"g/{number}.lark", f'start: /[a-c]/ start | "b"~{number + 1}')
    write("g/broken.lark", "start: (")
    write("g/endless.lark", "start: start")
    golden = tmp_path / "g" / "1.lark"

    def compared(**options):
        options |= {"test": ["cbb"], "golden": golden, "samples": 5, "curve": True}
        return compare(tmp_path / "g", ["abb", "b", "abbb"], engine="prolog", **options).as_dict()

    return compared


def processes(settings, workers=parallel.PROCESSES):
    return set(parallel.parallel_map(lambda _: os.getpid(), range(12), settings, "", workers))


def test_a_small_job_stays_in_this_process():
    assert processes(Settings(jobs=2)) == {os.getpid()}


def test_a_large_job_goes_to_processes(compared, monkeypatch):
    eager = parallel.PROCESSES._replace(least_seconds=0)
    for name in ("contest.PROCESSES", "curve.PROCESSES", "gathering.READERS"):
        monkeypatch.setattr(f"grambits.judging.comparing.{name}", eager)
    assert processes(Settings(jobs=1), eager) == {os.getpid()}
    assert processes(Settings(jobs=2), eager) > {os.getpid()}
    assert compared(jobs=2) == compared(jobs=1)


def test_a_cluster_does_the_same_work(compared):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", **options) as cluster:
        assert os.getpid() not in processes(Settings(scheduler=cluster.scheduler_address))
        assert compared(scheduler=cluster.scheduler_address) == compared(jobs=1)
