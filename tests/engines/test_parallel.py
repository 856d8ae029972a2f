"""Cores, threads and clusters change no result."""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module

import pytest

from grambits import GrambitsError, derive, parse_grammar, sample, score
from grambits.base import parallel
from grambits.base.parallel import Execution, cores, spread
from grambits.engines.problem import ChartTooLarge, TooHardToScan
from grambits.errors import Place

GRAMMAR = parse_grammar("S -> S S | 'a' S 'b' | 'a' | 'b' | 'c'")
CORPUS = [*sample(GRAMMAR, 1500, free_choices=12), ("d",)]


@pytest.fixture
def scheduler():
    from distributed import LocalCluster

    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        yield cluster.scheduler_address


@pytest.mark.parametrize("settings", [{}, {"ambiguity": "sum"}, {"choices": "adaptive"}])
def test_jobs(settings):
    scored = partial(score, GRAMMAR, CORPUS, engine="compiled", **settings)
    assert scored(jobs=1) == scored(jobs=3)


def test_a_cluster_and_a_worker_that_dies_once(scheduler, tmp_path):
    alone = score(GRAMMAR, CORPUS, engine="compiled", jobs=1)
    assert score(GRAMMAR, CORPUS, scheduler=scheduler) == alone

    def fragile(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number

    assert list(spread(fragile, range(8), None, scheduler)) == list(range(8))
    assert (tmp_path / "died").exists()


def test_a_cluster_without_workers_is_waited_for(monkeypatch):
    from distributed import LocalCluster

    monkeypatch.setattr(parallel, "SECONDS_TO_CONNECT", 1)
    options = {"host": "127.0.0.1", "dashboard_address": None, "processes": False}
    with LocalCluster(n_workers=0, protocol="tcp", **options) as cluster:
        said = []

        def add_a_worker_later(message):
            said.append(message)
            threading.Timer(1.5, cluster.scale, [1]).start()

        monkeypatch.setattr(parallel, "announce", add_a_worker_later)
        assert list(spread(abs, [-1, -2], None, cluster.scheduler_address)) == [1, 2]
    assert len(said) == 1 and said[0].startswith("Waiting for a worker")


def test_a_cluster_that_cannot_import_the_work_says_where_grambits_is_needed(scheduler):
    class Absent:
        def __reduce__(self):
            return import_module, ("a_package_that_the_cluster_lacks",)

    with pytest.raises(GrambitsError, match="both the scheduler and its workers have grambits"):
        list(spread(partial(print, Absent()), [1], None, scheduler))


def test_a_dead_process_is_an_error():
    with pytest.raises(GrambitsError, match="died"):
        list(spread(os._exit, [1, 1], 2, processes=True))


def test_callers_on_many_threads(engine):
    def work(size):
        grammar = parse_grammar("S -> " + " | ".join(f"'w{n}'" for n in range(2**size)))
        bits = score(grammar, ["w0"], engine=engine).disambiguation_bits
        return bits, derive(grammar, ["w1"])[0].derivations[0].keys

    sizes = [1 + n % 5 for n in range(60)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(work, sizes)) == [(size, [1]) for size in sizes]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs processor affinity")
def test_only_the_cores_that_the_process_may_use_are_counted():
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(allowed)})
    try:
        assert cores(Execution()) == 1
    finally:
        os.sched_setaffinity(0, allowed)


@pytest.mark.parametrize(
    "error",
    [GrambitsError("why", "how", Place("g.cfg", 3)), TooHardToScan("9 states"), ChartTooLarge([1])],
    ids=lambda error: type(error).__name__,
)
def test_an_error_comes_back_whole_from_a_worker(error):
    received = pickle.loads(pickle.dumps(error))
    assert (type(received), str(received), vars(received)) == (type(error), str(error), vars(error))
