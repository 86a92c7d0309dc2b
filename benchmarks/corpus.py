"""What the benchmark runs on: the example scaled up, or a copy of a given checkout."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

COMMITTER = (
    "-c",
    "user.name=Example",
    "-c",
    "user.email=example@example.invalid",
    "-c",
    "commit.gpgsign=false",
)


def scaled_example(folder: Path, scale: int, commits: int) -> tuple[Path, Path]:
    """The checkout and its snapshot, with `scale` copies of each game and `commits` edits of code that no rule uses."""
    checkout = folder / "frameport"
    snapshot = folder / "analyses.json"
    subprocess.run(
        [sys.executable, "-m", "frameport_eval", "example", str(checkout)],
        check=True,
        capture_output=True,
    )
    stream = bytearray()
    for number in range(commits):
        code = "".join(
            f'TEXT_{line} = "{line * number if line % 50 == 0 else line}"\n' for line in range(900)
        )
        stream += (
            b"commit refs/heads/main\ncommitter Example <example@example.invalid> %d +0000\n"
            % (1794000000 + number)
        )
        stream += b"data 4\nEdit\n" + (b"" if number else b"from refs/heads/main^0\n")
        stream += f"M 644 inline src/frameport/screens/screen_{number % 100}.py\ndata {len(code)}\n{code}\n".encode()
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, cwd=checkout, check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=checkout, check=True)

    rows = json.loads((checkout / "analyses.json").read_bytes())
    recipes = {
        file: file.read_text(encoding="utf-8")
        for file in (checkout / "catalog" / "games").glob("*.yaml")
    }
    copies: dict[str, object] = {}
    for suffix in (f"_{copy}" for copy in range(1, scale)):
        copies |= {
            p + suffix: row | {"analysis": row["analysis"] | {"package": p + suffix}}
            for p, row in rows.items()
        }
        for file, text in recipes.items():
            file.with_stem(file.stem + suffix).write_text(
                text.replace(file.stem, file.stem + suffix), encoding="utf-8"
            )
    for words in (
        ["add", "catalog"],
        [*COMMITTER, "commit", "--quiet", "--allow-empty", "--message=Add the copies"],
    ):
        subprocess.run(["git", *words], cwd=checkout, check=True)
    snapshot.write_text(json.dumps(rows | copies, indent=1), encoding="utf-8")
    return checkout, snapshot


def copied(folder: Path, checkout: Path, snapshot: Path) -> tuple[Path, Path]:
    """The benchmark edits files, so it never runs on the user's own."""
    subprocess.run(
        ["git", "clone", "--quiet", str(checkout), str(folder / "frameport")], check=True
    )
    for part in ("src", "catalog"):
        shutil.copytree(checkout / part, folder / "frameport" / part, dirs_exist_ok=True)
    return folder / "frameport", Path(shutil.copy(snapshot, folder / "analyses.json"))
