"""Publishing and cleaning replace and delete only what the tasks have written."""

import pytest

from frameport_eval.core.graph import own_files
from frameport_eval.core.graph.freshness.lock import lock, unlock
from frameport_eval.core.graph.session import Session
from frameport_eval.core.resolution import resolve


@pytest.fixture
def settings(tmp_path):
    settings = resolve({}, tmp_path)
    lock(settings.steps)
    yield settings
    unlock(settings.steps)


@pytest.fixture
def report(settings):
    (settings.cache / "reports").mkdir()
    return settings.cache / "reports" / "diff.md"


def publish(settings, report, data):
    """Write one report as a run does, and return the codes of the notes."""
    session = Session(settings, [])
    session.run.reports.hold(report, data)
    return [note.code for note in own_files.publish(session)]


def copies(report):
    return [file.read_bytes() for file in report.parent.glob("*.replaced-*")]


def test_our_own_report_is_replaced_without_a_copy(settings, report):
    assert publish(settings, report, b"first") == []
    assert publish(settings, report, b"second") == []
    assert report.read_bytes() == b"second"
    assert copies(report) == []


@pytest.mark.parametrize("was_ours", [False, True])
def test_a_users_file_in_a_reports_place_is_kept(settings, report, was_ours):
    if was_ours:
        publish(settings, report, b"first")
    report.write_bytes(b"mine")
    assert publish(settings, report, b"second") == ["replaced-file"]
    assert report.read_bytes() == b"second"
    assert copies(report) == [b"mine"]


def test_clean_deletes_our_files_and_leaves_an_edited_report(settings, report):
    edited = report.with_name("edited.md")
    publish(settings, report, b"ours")
    publish(settings, edited, b"ours")
    edited.write_bytes(b"mine")
    store = settings.steps / "store"
    store.mkdir()
    result = settings.steps / "result.json"
    result.touch()
    targets = [str(report), str(edited), str(result), str(settings.steps / "absent.json")]

    listed = own_files.remove(settings.steps, targets, ["store"], dry_run=True)
    assert len(listed) == 2
    assert all(path.exists() for path in (report, edited, result, store))
    assert own_files.remove(settings.steps, targets, ["store"]) == listed
    assert [path for path in (report, edited, result, store) if path.exists()] == [edited]
