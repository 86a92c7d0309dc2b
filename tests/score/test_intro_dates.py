"""Intro dates equal `git log -S` on real repositories, and the file that keeps them behaves."""

import json
import os
import random
import shutil

import pytest
from helpers import DEV, UNITY_RULES, Project, git, tree

from frameport_eval.core.git import repository
from frameport_eval.core.inputs.dates import is_iso
from frameport_eval.score.dates import intro_dates

FILE = "patch-intro-dates.json"
FILLER = "".join(f"line {number}\n" for number in range(40))


class Repo(Project):
    def __init__(self, root, *options):
        super().__init__(root)
        root.mkdir()
        git(root, "init", "-q", "-b", "main", *options)

    def save(self, day, **files):
        for name, text in files.items():
            self.write(f"src/frameport/patches/{name}.py", text)
        self.commit(f"2026-01-{day:02}")

    def walked(self, patches):
        return intro_dates.look_up(self.root, repository.state(self.root), patches)

    def searched(self, patch):
        setting = patch.removeprefix("adapter.")
        path = "src/frameport" if setting == patch else "src/frameport/patches/settings.py"
        return (
            git(
                self.root,
                "log",
                f'-S"{setting}"',
                "--reverse",
                "--format=%ad",
                "--date=short",
                "--",
                path,
            )[:10]
            or None
        )

    def assert_equals_git(self, patches):
        expected = {patch: self.searched(patch) for patch in patches}
        assert {
            patch: day if is_iso(day) else None for patch, day in self.walked(patches).items()
        } == expected
        return expected


@pytest.mark.parametrize("options", [[], ["--object-format=sha256"]])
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
    git(repo.root, "mv", "src/frameport/patches/born.py", "src/frameport/patches/moved é.py")
    repo.save(11)
    repo.save(12, **{"moved é": FILLER + '"f.merge"'})
    repo.write("elsewhere.py", FILLER * 2 + '"f.outside"')
    repo.save(13)
    git(repo.root, "mv", "elsewhere.py", "src/frameport/inside.py")
    repo.save(14)
    repo.save(1, old='"f.backdated" "f.root"')

    names = "root back single longer shared quote side both binary merge merge_then_edited outside backdated never"
    patches = [
        *(f"f.{name}" for name in names.split()),
        "adapter.key",
        "adapter.later",
        "adapter.elsewhere",
    ]
    dates = repo.assert_equals_git(patches)
    assert [dates[f"f.{name}"] for name in ("root", "back", "merge", "outside")] == [
        "2026-01-02",
        "2026-01-02",
        None,
        "2026-01-14",
    ]
    usual = repo.walked(patches)
    assert (usual["f.merge"], usual["f.never"]) == (intro_dates.MERGED, intro_dates.ABSENT)

    for setting in (
        "log.showRoot=false",
        "log.follow=true",
        "color.ui=always",
        "diff.renames=false",
        "core.abbrev=5",
        "log.date=raw",
    ):
        git(repo.root, "config", *setting.split("="))
    assert repo.walked(patches) == usual


@pytest.mark.parametrize("seed", range(4))
def test_random_histories(tmp_path, seed):
    repo, chance = Repo(tmp_path / "repo"), random.Random(seed)
    names = [f"n{number}" for number in range(14)]
    repo.save(1, a=FILLER)
    git(repo.root, "branch", "side")
    for _ in range(18):
        git(repo.root, "checkout", "-q", branch := chance.choice(["main", "side"]))
        if chance.random() < 0.3:
            git(
                repo.root,
                "merge",
                "-q",
                "--no-commit",
                "--no-ff",
                "-s",
                "ours",
                "side" if branch == "main" else "main",
            )
        if chance.random() < 0.3:
            chance.choice(sorted(repo.root.glob("src/*/*/*.py"))).replace(
                repo.root / "src/frameport/patches/renamed.py"
            )
        text = FILLER + " ".join(f'"{name}"' for name in chance.choices(names, k=2))
        repo.save(chance.randint(1, 28), **{chance.choice(["a", "b", "settings"]): text})
    assert any(repo.assert_equals_git([*names, *(f"adapter.{name}" for name in names)]).values())


def test_a_stored_date_is_trusted_and_other_ids_are_kept(project):
    project.write(FILE, '{"frame.unity_text_input": "2027-01-01", "frame.retired": "2026-01-01"}')
    project.run("eval")
    assert "frame.unity_text_input" in project.game(DEV)["score"]["headline_dated"]["gap"]
    stored = json.loads(project.read(FILE))
    assert (stored["frame.retired"], stored["frame.adapter"]) == ("2026-01-01", "2026-09-01")


@pytest.mark.parametrize(
    "damage",
    ["", '{"frame.ad', "[1]", '{"frame.adapter": "soon", "frame.launcher": 5}', b"\xff\x00\xfe"],
)
def test_a_damaged_file_is_rebuilt(project, clean_reports, damage):
    project.write(FILE, damage)
    assert project.results() == clean_reports
    assert json.loads(project.read(FILE))["frame.adapter"] == "2026-09-01"


def test_an_uncommitted_patch_is_shown_as_such_and_dated_once_committed(project):
    project.add_rule("return Suggestion('new')")
    assert "uncommitted newer" in project.run("eval").text
    assert json.loads(project.read(FILE))["frame.probe"] is None
    assert project.game(DEV)["score"]["headline_dated"]["gap"] == {"frame.probe": True}
    project.run("fit-report")
    assert b"| new | uncommitted | True |" in project.reports()["fit-report.md"]

    project.replace(UNITY_RULES, "flickers", "shimmers")
    project.add_game("org.example.another")
    assert "walk" not in project.spy("eval").work
    project.commit("2026-12-03")
    assert "walk" in project.spy("eval").work
    assert json.loads(project.read(FILE))["frame.probe"] == "2026-12-03"


def test_a_shallow_clone_dates_nothing_to_its_boundary(project, tmp_path, clean_reports):
    git(tmp_path, "clone", "-q", "--depth", "2", project.root.as_uri(), "shallow")
    shallow = Project(tmp_path / "shallow")
    for _ in range(2):
        assert (
            "note: 28 intro dates are unknown, since the clone is shallow"
            in shallow.run("eval").stderr
        )
    assert {patch for patch, day in json.loads(shallow.read(FILE)).items() if day} == {
        "frame.stable_android_id"
    }
    git(shallow.root, "fetch", "-q", "--unshallow")
    assert shallow.results() == clean_reports


def test_a_blobless_clone_is_scored_without_dates_until_its_remote_is_back(project, tmp_path):
    git(project.root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", project.root.as_uri(), "blobless")
    blobless = Project(tmp_path / "blobless")
    away = project.root.rename(tmp_path / "away")
    whole = json.loads(blobless.run("eval", "--format", "json").stdout)
    assert not whole["result"]["has_intro_dates"]
    assert "intro-dates" in [problem["code"] for problem in whole["problems"]]
    blobless.run("check", "--against", "HEAD", code=2)  # a verdict must not depend on the network

    away.rename(project.root)
    assert blobless.json("eval")["intro_dates"] == project.json("eval")["intro_dates"]


@pytest.mark.parametrize(
    "case", ["git is not installed", "it is not a git repository", "it has no commits"]
)
def test_without_a_history_dates_are_unknown(project, tmp_path, case):
    if case != "git is not installed":
        shutil.move(
            project.root / ".git", tmp_path / ".git"
        )  # an outer repository, which must not be adopted
    if case == "it has no commits":
        git(project.root, "init", "-q")
    done = project.run(
        "eval", env={"PATH": str(tmp_path)} if case == "git is not installed" else {}
    )
    assert f"note: 29 intro dates are unknown, since {case}" in done.stderr
    assert "No intro dates are known" in done.stdout
    dated = project.report()["headline_dated"]
    assert dated["gaps"] == dated["inherited_gaps"] != {}


def test_the_example_runs_without_git(tmp_path):
    assert (
        "No intro dates are known"
        in Project(tmp_path).run("eval", env={"PATH": str(tmp_path)}).stdout
    )


def test_a_git_hooks_environment_does_not_redirect_the_lookup(project, tmp_path, clean_reports):
    project.doit("eval", "fit-report", env={"GIT_DIR": str(Repo(tmp_path / "other").root / ".git")})
    assert project.reports() == clean_reports


@pytest.mark.skipif(os.name == "nt", reason="folders have no read-only mode")
def test_beside_a_read_only_snapshot_dates_stay_in_the_cache(project, tmp_path, clean_reports):
    project.write("../shelf/analyses.json", project.read("analyses.json"))
    (tmp_path / "shelf").chmod(0o555)
    assert project.results("snapshot=../shelf/analyses.json") == clean_reports
    assert list(tree(tmp_path / "shelf")) == ["analyses.json"]
    assert not project.spy("eval", "--snapshot", "../shelf/analyses.json").work


def test_the_examples_dates_are_never_left_beside_a_users_snapshot(project, tmp_path):
    Project(tmp_path).run("eval", "--snapshot", project.root / "analyses.json")
    assert not (project.root / FILE).exists()
