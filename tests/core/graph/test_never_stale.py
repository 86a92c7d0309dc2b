"""After any series of edits and accidents, a cached run equals a run with an empty cache."""

import json
import os
import random
import shutil
import subprocess
import sys
import sysconfig

import pytest
import yaml
from helpers import (
    DEV,
    ENGINE,
    MENDED_RULE,
    MERGE,
    UNITY_RULES,
    WEAK_RULE,
    Project,
    git,
    recipe,
    slow,
)
from reading import FILE, READERS, ROOT, limit_read_by, set_limit

PATCHES = [
    "frame.unity_text_input",
    "frame.unity_no_msaa",
    "frame.unreal_audio",
    "frame.probe0",
    "frame.typo",
]
RULE_EDITS = [
    (WEAK_RULE, MENDED_RULE),
    (">= 4", ">= 2"),
    ("flickers", "shimmers"),
    ("multiview", "equirect_"),
]
CURIOUS_RULE = """import importlib.util, pathlib, sys, theirs
root = pathlib.Path(__file__).parents[4]
sys.path.append(str(root / "scripts"))
import mine
found = [(root / name).exists() for name in ("artifacts/libx.so", "artifacts/ignored.so")]
n = sum(found) + len(os.listdir(root / "artifacts/listed")) + mine.N + theirs.N
n += bool(importlib.util.find_spec("installed"))
return Suggestion("x") if (len(a.package) + n) % 4 else None"""
DATES = "patch-intro-dates.json"


def overwrite(path, content):
    """Write a file, or delete it if the content is None."""
    if content is None:
        path.unlink(missing_ok=True)
    else:
        path.write_bytes(content)


class Maintainer:
    """Makes random edits. Each public method is one step."""

    def __init__(self, project, seed, monkeypatch):
        self.project = project
        self.chance = random.Random(seed)
        self.monkeypatch = monkeypatch
        self.limit = 0
        self.settings = {}
        self.undo = []  # each changed file's path, with its earlier bytes or None
        self.day = 0
        venv = project.root / ".venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        self.site = sysconfig.get_path("purelib", "venv", {"base": venv})
        shutil.copytree(os.path.dirname(yaml.__file__), f"{self.site}/yaml")
        project.write(f"{self.site}/theirs.pth", str(project.root.with_name("editable")))
        for name in ("scripts/mine.py", "../editable/theirs.py", "artifacts/listed/always"):
            project.write(name, "N = 1\n")
        project.write(".gitignore", project.read(".gitignore") + ".venv/\nignored.so\n")
        project.add_rule(CURIOUS_RULE, "curious")
        self.edit_the_limit()
        self.read_the_limit_another_way()
        self.undo.clear()
        project.commit("2026-11-20")

    def _change(self, name):
        """Note a file's bytes for `revert`, and return its path."""
        path = self.project.root / name
        self.undo.append((path, path.read_bytes() if path.exists() else None))
        return path

    def _toggle(self, name):
        path = self._change(name)
        if path.exists():
            path.unlink()
        else:
            self.project.write(name, "")

    def _package(self):
        return self.chance.choice(sorted(self.project.root.glob("catalog/games/org*"))).stem

    def edit_recipe(self):
        package = self._package()
        self._change(recipe(package))
        day = f"2026-{self.chance.randint(9, 12):02}-10"
        self.project.set_recipe(
            package, frame=self.chance.sample(PATCHES, 2), verified={"date": day}
        )

    def add_game(self):
        package = f"org.example.new{self.chance.randrange(1000)}"
        self._change(recipe(package))
        self._change("analyses.json")
        self.project.add_game(package, like="org.example.lemon_orbit")

    def delete_recipe(self):
        self._change(recipe(self._package())).unlink()

    def edit_analysis(self):
        self._change("analyses.json")
        facts = {
            "engine": self.chance.choice(["Unity", "Unreal"]),
            "unity_msaa_levels": self.chance.choice([0, 4]),
        }
        self.project.change_rows(
            lambda rows: rows[self.chance.choice(sorted(rows))]["analysis"].update(facts)
        )

    def delete_analysis(self):
        self._change("analyses.json")
        self.project.change_rows(lambda rows: rows.pop(self._package(), None))

    def edit_rule(self):
        self._swap(UNITY_RULES, *self.chance.choice(RULE_EDITS))

    def add_patch_file(self):
        name = f"probe{self.chance.randrange(2)}"
        self._change(f"src/frameport/patches/frame/{name}.py")
        divisor = self.chance.randint(2, 5)
        rule = f"return Suggestion('new') if len(a.package) % {divisor} else None"
        self.project.add_rule(rule, name)

    def delete_rule_file(self):
        name = self.chance.choice(["media", "probe0"])
        self._change(f"src/frameport/patches/frame/{name}.py").unlink(missing_ok=True)

    def toggle_a_file_that_a_rule_looks_for(self):
        names = ["artifacts/libx.so", "artifacts/listed/one", "artifacts/ignored.so"]
        self._toggle(self.chance.choice(names))

    def edit_a_module_outside_src(self):
        self._swap(self.chance.choice(["scripts/mine.py", "../editable/theirs.py"]), "= 1", "= 2")

    def read_the_limit_another_way(self):
        self._change("src/frameport/patches/frame/limited.py")
        limit = limit_read_by(self.chance.choice(list(READERS)))
        self.project.add_rule(
            f"return Suggestion('x') if (len(a.package) + {limit}) % 3 else None", "limited"
        )

    def edit_the_limit(self):
        self._change(FILE)
        self.limit += 1
        set_limit(self.project, self.limit, self.monkeypatch)

    def install_a_package(self):
        self._toggle(f"{self.site}/installed.py")

    def edit_merge(self):
        self._swap(MERGE, '"adapter", "device"', '"device", "pcvr"')

    def let_builds_take_other_recipes(self):
        merged = "        merge(recipe, entry, a)\n"
        others = self.chance.choice(
            ["catalog.load().values()", f"filter(None, [catalog.lookup({DEV!r})])"]
        )
        takes_them = f"        recipe.as_is = sum(len(str(one)) for one in {others}) % 2 == 1\n"
        self._swap(ENGINE, merged, merged + takes_them)

    def squash_the_last_commits(self):
        git(self.project.root, "reset", "-q", "--soft", "HEAD~2")
        self.commit()

    def revert(self):
        for path, content in reversed(self.undo[-2:]):
            overwrite(path, content)
        del self.undo[-2:]

    def commit(self):
        self.day += 1
        self.project.commit(f"2026-12-{self.day:02}")

    def change_setting(self):
        choices = [
            ("runtime_only", "use_alt"),
            ("runtime_only", "adapter.haptic_fix"),
            ("split", "all"),
            ("base", "HEAD~3"),
        ]
        name, value = self.chance.choice(
            [choice for choice in choices if choice not in self.settings.items()]
        )
        self.settings[name] = value

    def edit_keeping_size_and_mtime(self):
        edits = [
            (UNITY_RULES, '== "Unity"', '!= "Unity"'),
            ("analyses.json", 'levels": 4', 'levels": 0'),
            (recipe(DEV), "-10-", "-09-"),
        ]
        name, one, other = self.chance.choice(edits)
        path = self.project.root / name
        if path.exists():
            stat = path.stat()
            self._swap(name, one, other)
            os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))

    def damage_cache(self):
        files = sorted(path for path in self.project.cache.rglob("*") if path.is_file())
        results = [path for path in files if path.parent.name != "bytecode"]
        for path in {*self.chance.sample(results, 3), *self.chance.sample(files, 3)}:
            data = path.read_bytes()
            damage = self.chance.choice(
                [None, data[: len(data) // 2], b"{}", data.replace(b"1", b"2"), b"\xff"]
            )
            overwrite(path, damage)

    def _swap(self, name, one, other):
        text = self._change(name).read_text(encoding="utf-8")
        swapped = text.replace(one, other) if one in text else text.replace(other, one)
        self.project.write(name, swapped)


STEPS = [name for name in vars(Maintainer) if not name.startswith("_")]


def test_after_a_few_edits_the_cached_results_equal_those_of_an_empty_cache(project):
    names = f"open({ROOT} / 'assets/names.txt').read()"
    project.add_rule(f"return Suggestion('x') if a.package in {names} else None")
    project.write("assets/names.txt", "nobody")
    project.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    project.results()
    assert "frame.probe" not in project.game(DEV)["got"]["frame"]

    project.write("assets/names.txt", DEV)
    project.run("eval")
    assert "frame.probe" in project.game(DEV)["got"]["frame"]

    project.set_recipe(DEV, frame=["frame.unity_text_input"])
    project.change_rows(lambda rows: rows[DEV]["analysis"].update(unity_msaa_levels=4))
    assert project.results() == project.fresh_results()
    assert not project.run("eval").ran


@pytest.mark.parametrize("seed", range(int(os.environ.get("FRAMEPORT_EVAL_SEEDS", 2))))
@slow
def test_cached_equals_clean(project, seed, monkeypatch):
    maintainer = Maintainer(project, seed, monkeypatch)
    steps = [*STEPS, "damage_cache", "revert"]
    maintainer.chance.shuffle(steps)
    project.results("diff", "report", "points=2")
    for done, step in enumerate(steps, 1):
        getattr(maintainer, step)()
        settings = [f"{name}={value}" for name, value in maintainer.settings.items()]
        arguments = ["diff", "report", "points=2", *settings]
        if maintainer.chance.random() < 0.3:
            project.run("lint", code=None)  # brings only some steps up to date
        dates = project.read(DATES)
        cached = project.results(*arguments)
        dates_after = project.read(DATES)
        # After a squash, only the cache knows which dates are ours to correct.
        if "squash_the_last_commits" not in steps[:done]:
            project.write(DATES, dates)
        assert cached == project.fresh_results(*arguments), " ".join(steps[:done])
        assert project.read(DATES) == dates_after


@pytest.mark.parametrize(("first", "damage"), [(0, None), (1, b""), (2, b'{"x": 1}')])
@slow
def test_any_one_damaged_file_is_noticed(tmp_path, clean_reports, first, damage):
    """On the built-in example, whose checkout and snapshot are cache files too."""
    project = Project(tmp_path)
    project.results()
    steps = project.cache / "_steps"
    others = [
        steps / "example/analyses.json",
        steps / "example/frameport" / UNITY_RULES,
        steps / "example/frameport/.git/HEAD",
    ]
    files = [
        path
        for path in (*steps.iterdir(), *project.cache.glob("reports/*"), *others)
        if path.is_file()
    ]
    for path in files[first::3]:  # each kind of damage gets a third of the files
        overwrite(path, damage)
        assert project.results() == clean_reports, path


@slow
def test_one_cache_serves_two_checkouts(project, tmp_path, clean_reports):
    other = Project(shutil.copytree(project.root, tmp_path / "other"))
    other.cache = project.cache
    other.replace(UNITY_RULES, WEAK_RULE, MENDED_RULE)
    git(other.root, "reset", "-q", "--soft", "HEAD~3")
    other.commit("2026-12-24")
    expected = other.fresh_results()
    assert expected != clean_reports
    for _ in range(2):
        assert project.results() == clean_reports
        assert other.results() == expected
    assert json.loads(other.read(DATES))["frame.unity_multipass"] == "2026-12-24"
