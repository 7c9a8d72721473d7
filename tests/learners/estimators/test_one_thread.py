from threadpoolctl import threadpool_info, threadpool_limits

from learners import evaluate
from tests.learners.studies import simulated, study


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_a_run_keeps_to_one_thread_and_leaves_the_callers_setting_as_it_was():
    during = set()
    with threadpool_limits(2):
        before = threads()
        evaluate(simulated(), study(), progress=lambda *_: during.update(threads()))
        assert threads() == before
    assert during == {1}
