"""The store of results, and the memo that ties them to the files that were read."""

import pytest

from frameport_eval.core.system import store as store_module
from frameport_eval.core.system.store import Memo, Store, key_of


@pytest.fixture
def file(tmp_path):
    return tmp_path / "store.sqlite"


@pytest.fixture
def store(file):
    """A store. After `close`, it opens its file again when it is next used."""
    store = Store(file)
    yield store
    store.close()


def memo_of(store, digests, declared="declared"):
    """Return the memo of a run in which the files have these digests, and its task's inputs."""
    inputs = set()
    return Memo(store, declared, digests.__getitem__, inputs.update), inputs


def test_equal_values_have_one_key_however_they_were_made():
    word = "word"
    assert key_of([word, word]) == key_of([word, "".join(["wo", "rd"])])
    assert key_of("ab", "c") != key_of("a", "bc")


def test_values_outlast_the_run(store):
    values = {str(number): [number] for number in range(1200)}  # more than one query takes
    store.put(values)
    store.close()
    assert store.get([*values, "absent"]) == values


def test_even_a_result_of_none_is_computed_once(store):
    calls = []
    for _ in range(2):
        assert store.remember(["question"], lambda: calls.append("call")) is None
    assert calls == ["call"]


def test_a_damaged_value_counts_as_absent(store, file):
    store.put({"damaged": "precious", "sound": "other"})
    store.close()
    file.write_bytes(file.read_bytes().replace(b"precious", b"previous"))
    assert store.get(["damaged", "sound"]) == {"sound": "other"}


def test_a_damaged_file_is_begun_anew(store, file):
    file.write_bytes(b"no database" * 100)
    assert store.get(["key"]) == {}
    store.put({"key": 1})
    assert store.get(["key"]) == {"key": 1}


def test_past_its_limit_the_store_keeps_what_was_used_last(file, monkeypatch):
    monkeypatch.setattr(store_module, "MEGABYTES", 1)
    monkeypatch.setattr(store_module.time, "time", lambda: 0)
    earlier = Store(file)
    earlier.put({"used again": b"x" * 200_000, "old": b"x" * 700_000})
    earlier.close()

    monkeypatch.setattr(store_module.time, "time", lambda: 600)
    later = Store(file)
    later.put({"new": b"x" * 200_000})
    later.get(["used again"])
    later.close()
    kept = later.get(["used again", "old", "new"])
    later.close()
    assert kept.keys() == {"used again", "new"}


def test_a_result_holds_while_the_files_that_were_read_are_the_same(store):
    memo, inputs = memo_of(store, {"read": "1", "unread": "1"})
    memo.put(["read"], {"key": "result"})
    assert inputs == {"read"}

    memo, inputs = memo_of(store, {"read": "1", "unread": "2"})
    assert memo.get({"name": "key", "other": "absent"}) == {"name": "result"}
    assert inputs == {"read"}

    memo, inputs = memo_of(store, {"read": "2", "unread": "1"})
    assert memo.get({"name": "key"}) == {}
    assert inputs == set()


def test_a_result_is_only_for_its_declared_inputs(store):
    memo, _ = memo_of(store, {})
    memo.put([], {"key": "result"})
    memo, _ = memo_of(store, {}, declared="other")
    assert memo.get({"name": "key"}) == {}


def test_results_that_read_different_files_are_found_together(store):
    memo, _ = memo_of(store, {"a": "1", "b": "1"})
    memo.put(["a"], {"first": 1})
    memo.put(["b"], {"second": 2})
    memo, inputs = memo_of(store, {"a": "1", "b": "1"})
    assert memo.get({"first": "first", "second": "second"}) == {"first": 1, "second": 2}
    assert inputs == {"a", "b"}
