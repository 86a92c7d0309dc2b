"""What the benchmark runs on: the example scaled up, or a copy of a given checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from frameport_eval.core.inputs.snapshot import Rows

COMMITTER = (
    "-c",
    "user.name=Example",
    "-c",
    "user.email=example@example.invalid",
    "-c",
    "commit.gpgsign=false",
)
_FIRST_TIMESTAMP = 1794000000  # after the example's last commit


def scaled_example(folder: Path, scale: int, commits: int) -> tuple[Path, Path]:
    """Write the example with `scale` copies of each game and more commits.

    Return the checkout and its snapshot.
    """
    checkout = folder / "frameport"
    snapshot = folder / "analyses.json"
    write_example = [sys.executable, "-m", "frameport_eval", "example", str(checkout)]
    subprocess.run(write_example, check=True, capture_output=True)
    stream = "".join(_unrelated_commit(number) for number in range(commits))
    _git(checkout, "fast-import", "--quiet", stdin=stream.encode())
    _git(checkout, "reset", "--quiet", "--hard")

    suffixes = [f"_{copy}" for copy in range(1, scale)]
    _copy_recipes(checkout / "catalog" / "games", suffixes)
    _git(checkout, "add", "catalog")
    _git(checkout, *COMMITTER, "commit", "--quiet", "--allow-empty", "--message=Add the copies")
    rows = json.loads((checkout / "analyses.json").read_bytes())
    snapshot.write_text(json.dumps(_with_copies(rows, suffixes), indent=1), encoding="utf-8")
    return checkout, snapshot


def _unrelated_commit(number: int) -> str:
    """Return a commit for `git fast-import`, which edits a module that no rule uses."""
    code = ""
    for line in range(900):
        value = line * number if line % 50 == 0 else line
        code += f'TEXT_{line} = "{value}"\n'
    parent = "from refs/heads/main^0\n" if number == 0 else ""
    return (
        "commit refs/heads/main\n"
        f"committer Example <example@example.invalid> {_FIRST_TIMESTAMP + number} +0000\n"
        f"data 4\nEdit\n{parent}"
        f"M 644 inline src/frameport/screens/screen_{number % 100}.py\n"
        f"data {len(code)}\n{code}\n"
    )


def _copy_recipes(catalog: Path, suffixes: list[str]) -> None:
    """Write a copy of each recipe for each suffix, which is added to its package."""
    for file in list(catalog.glob("*.yaml")):
        text = file.read_text(encoding="utf-8")
        for suffix in suffixes:
            package = file.stem + suffix
            file.with_stem(package).write_text(text.replace(file.stem, package), encoding="utf-8")


def _with_copies(rows: Rows, suffixes: list[str]) -> Rows:
    """Return a snapshot's rows, and a copy of each for each suffix."""
    scaled = dict(rows)
    for suffix in suffixes:
        for package, row in rows.items():
            analysis = {**row["analysis"], "package": package + suffix}
            scaled[package + suffix] = {**row, "analysis": analysis}
    return scaled


def copied(folder: Path, checkout: Path, snapshot: Path) -> tuple[Path, Path]:
    """Copy a checkout and its snapshot, since the benchmark edits files. Return the copies."""
    copy = folder / "frameport"
    subprocess.run(["git", "clone", "--quiet", str(checkout), str(copy)], check=True)
    for part in ("src", "catalog"):
        shutil.copytree(checkout / part, copy / part, dirs_exist_ok=True)
    return copy, Path(shutil.copy(snapshot, folder / "analyses.json"))


def _git(checkout: Path, *words: str, stdin: bytes | None = None) -> None:
    subprocess.run(["git", *words], input=stdin, cwd=checkout, check=True)
