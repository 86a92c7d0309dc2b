"""What is printed, and what becomes of a stream that fails."""

import errno
import io
import sys

import pytest

from frameport_eval.core.errors import EvalError
from frameport_eval.core.system import console


@pytest.fixture
def break_stdout(tmp_path, monkeypatch):
    """Yield a function that makes every write to standard output fail with an error number."""

    class Broken(io.FileIO):
        def write(self, text):
            raise OSError(self.errno, "Broken")

    with Broken(tmp_path / "stdout", "w") as stream:

        def break_with(number):
            stream.errno = number
            monkeypatch.setattr(sys, "stdout", stream)

        yield break_with


@pytest.mark.parametrize(
    ("text", "printed"),
    [("a\r\nb\tc", "a  b c"), ("\x1b[2J", "\\x1b[2J"), ("abc\u202edef", "abc\\u202edef")],
)
def test_control_characters_become_spaces_or_visible_text(text, printed):
    assert console.plain(text) == printed


@pytest.mark.parametrize("number", [errno.EPIPE, errno.EINVAL], ids=["POSIX", "Windows"])
def test_a_reader_that_has_left_is_no_error(break_stdout, number):
    break_stdout(number)
    assert console.out("text") is False


def test_a_full_disk_is_an_error(break_stdout):
    break_stdout(errno.ENOSPC)
    with pytest.raises(EvalError) as raised:
        console.out("text")
    assert [problem.code for problem in raised.value.problems] == ["cannot-write"]


@pytest.mark.parametrize(("total", "counts"), [(10, [3, 5, 8, 10]), (0, [])])
def test_a_log_gets_a_line_of_progress_for_each_quarter(monkeypatch, capsys, total, counts):
    monkeypatch.setattr(console, "quiet", False)
    with console.progress("work", total) as advance:
        for _ in range(10):
            advance()
    assert capsys.readouterr().err.splitlines() == [f"work: {done}/10" for done in counts]
