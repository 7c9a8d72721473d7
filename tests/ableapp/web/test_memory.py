from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import Barrier

import numpy as np
import pandas as pd
import pytest

from ableapp.web.memory import Memory, size_of

KB = 1000


@pytest.fixture
def memory(settings):
    settings.CACHE_BYTES = 1000 * KB
    return Memory()


def is_kept(memory, key):
    return memory.remember("tables", key, lambda: None) is not None


def test_it_holds_as_many_small_tables_as_fit_and_drops_those_used_longest_ago(memory):
    for key in range(100):
        memory.remember("tables", key, lambda: np.zeros(20 * KB, "int8"))
        assert is_kept(memory, 0) and memory.size <= 1000 * KB
    assert all(is_kept(memory, key) for key in range(55, 100))
    assert not is_kept(memory, 1)


def test_a_table_larger_than_the_setting_stays_while_it_is_in_use(memory):
    memory.remember("tables", "large", lambda: np.zeros(3000 * KB, "int8"))
    memory.remember("tables", "its values", lambda: np.zeros(2000 * KB, "int8"))
    assert is_kept(memory, "large") and is_kept(memory, "its values")


def test_tables_are_counted_inside_other_values():
    @dataclass
    class Survey:
        parts: dict

    cells = pd.DataFrame({"note": ["x" * 92] * KB}, dtype="str")
    assert size_of(Survey({"a": [cells, cells], "b": np.zeros(KB)})) == pytest.approx(108 * KB, rel=0.05)


def test_people_who_come_at_once_share_one_piece_of_work(memory):
    together = Barrier(8)

    def visit(_):
        together.wait()
        return memory.remember("tables", 1, lambda: np.sort(np.arange(100 * KB)))

    with ThreadPoolExecutor(8) as pool:
        assert len({id(table) for table in list(pool.map(visit, range(8)))}) == 1
