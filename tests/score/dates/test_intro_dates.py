"""Intro dates equal `git log -S` on real repositories, and how stored dates are read and kept."""

import random

import pytest
from helpers import Project, git, slow

from frameport_eval.core.git import repository
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.score.dates import intro_dates

FILLER = "".join(f"line {number}\n" for number in range(40))
PATCHES = "src/frameport/patches"
# Settings of a user's git that change what `git log` prints.
LOG_SETTINGS = {
    "log.showRoot": "false",
    "log.follow": "true",
    "color.ui": "always",
    "diff.renames": "false",
    "core.abbrev": "5",
    "log.date": "raw",
}


class Repo(Project):
    def __init__(self, root, *options):
        super().__init__(root)
        root.mkdir()
        git(root, "init", "-q", "-b", "main", *options)

    def save(self, day, **modules):
        """Write these patch modules, and commit them on a day of January."""
        for name, text in modules.items():
            self.write(f"{PATCHES}/{name}.py", text)
        self.commit(f"2026-01-{day:02}")

    def walked(self, patches):
        return intro_dates.look_up(self.root, repository.state(self.root), patches)

    def searched(self, patch):
        """The first date that `git log -S` gives for the id, or None."""
        path = f"{PATCHES}/settings.py" if patch.startswith("adapter.") else "src/frameport"
        name = patch.removeprefix("adapter.")
        options = ("--reverse", "--format=%ad", "--date=short")
        days = git(self.root, "log", f'-S"{name}"', *options, "--", path).split()
        return days[0] if days else None

    def assert_equals_git(self, patches):
        expected = {patch: self.searched(patch) for patch in patches}
        walked = self.walked(patches)
        assert {patch: day if is_iso(day) else None for patch, day in walked.items()} == expected
        return expected


def test_new_commits_name_a_patch_even_if_one_takes_it_out_again(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.save(2, a='"f.before"\n')
    repo.save(3, a='"f.before"\n"f.briefly"\n', settings='\0"key"')
    repo.save(4, a='"f.before"\n')
    patches = ["f.before", "f.briefly", "f.never", "adapter.key"]
    named = intro_dates.named_by_commits(repo.root, "HEAD~2..HEAD", patches)
    assert named == {"f.briefly", "adapter.key"}


@pytest.mark.parametrize("options", [[], pytest.param(["--object-format=sha256"], marks=slow)])
def test_merges_renames_and_readded_ids(tmp_path, options):
    repo = Repo(tmp_path / "repo $HOME", *options)
    repo.save(2, a=FILLER + '"f.root" "f.back" \'f.single\' "f.longer_id"', settings='"key"\n')
    repo.save(3, a=FILLER + '"f.root"', b='x"f.shared"f.quote" "elsewhere"')
    git(repo.root, "checkout", "-qb", "side")
    repo.save(9, side='"f.side" "f.both"', settings='"key"\n"later"\n')
    git(repo.root, "checkout", "-q", "main")
    repo.save(5, a=FILLER + '"f.root" "f.back"', c='"f.both"', binary=b'\0"f.binary"')
    git(repo.root, "merge", "--no-commit", "--no-ff", "side")
    repo.save(10, born=FILLER + '"f.merge" "f.merge_then_edited"')
    git(repo.root, "mv", f"{PATCHES}/born.py", f"{PATCHES}/moved é.py")
    repo.save(11)
    repo.save(12, **{"moved é": FILLER + '"f.merge"'})
    repo.write("elsewhere.py", FILLER * 2 + '"f.outside"')
    repo.save(13)
    git(repo.root, "mv", "elsewhere.py", "src/frameport/inside.py")
    repo.save(14)
    repo.save(1, old='"f.backdated" "f.root"')

    names = (
        "root back single longer shared quote side both binary "
        "merge merge_then_edited outside backdated never"
    )
    patches = [f"f.{name}" for name in names.split()]
    patches += ["adapter.key", "adapter.later", "adapter.elsewhere"]
    repo.assert_equals_git(patches)
    walked = repo.walked(patches)
    assert walked["f.root"] == "2026-01-02"
    assert walked["f.back"] == "2026-01-02"
    assert walked["f.outside"] == "2026-01-14"
    assert walked["f.merge"] == intro_dates.MERGED
    assert walked["f.never"] == intro_dates.ABSENT

    for key, value in LOG_SETTINGS.items():
        git(repo.root, "config", key, value)
    assert repo.walked(patches) == walked


@slow
@pytest.mark.parametrize("seed", range(4))
def test_random_histories(tmp_path, seed):
    repo = Repo(tmp_path / "repo")
    chance = random.Random(seed)
    names = [f"n{number}" for number in range(14)]
    repo.save(1, a=FILLER)
    git(repo.root, "branch", "side")
    for _ in range(18):
        branch = chance.choice(["main", "side"])
        git(repo.root, "checkout", "-q", branch)
        if chance.random() < 0.3:
            other = "side" if branch == "main" else "main"
            git(repo.root, "merge", "-q", "--no-commit", "--no-ff", "-s", "ours", other)
        if chance.random() < 0.3:
            file = chance.choice(sorted(repo.root.glob("src/*/*/*.py")))
            file.replace(repo.root / PATCHES / "renamed.py")
        text = FILLER + " ".join(f'"{name}"' for name in chance.choices(names, k=2))
        day = chance.randint(1, 28)
        module = chance.choice(["a", "b", "settings"])
        repo.save(day, **{module: text})
    dates = repo.assert_equals_git(names + [f"adapter.{name}" for name in names])
    assert any(dates.values())


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b'{"frame.ad',
        b"[1]",
        b'{"frame.adapter": "soon", "frame.launcher": 5}',
        b"\xff\x00\xfe",
    ],
)
def test_nothing_in_a_damaged_file_is_trusted(data):
    assert intro_dates.damage(data)
    assert intro_dates.trusted(intro_dates.stored_dates(data)) == {}


def test_a_stored_date_beats_the_history_and_other_ids_are_kept():
    stored = {"frame.a": "2027-01-01", "frame.retired": "2026-01-01"}
    found = {"frame.a": "2026-09-01", "frame.new": "2026-09-02"}
    dates, disputed = intro_dates.reconcile(stored, found, written_by_us={}, history_is_whole=True)
    assert dates == stored | {"frame.new": "2026-09-02"}
    assert disputed == ["frame.a"]


@pytest.mark.parametrize("why", [intro_dates.CUT_OFF, intro_dates.MERGED, intro_dates.ABSENT])
def test_a_patch_that_the_history_cannot_date_is_stored_as_null(why):
    dates, _ = intro_dates.reconcile({}, {"frame.a": why}, written_by_us={}, history_is_whole=False)
    assert dates == {"frame.a": None}
