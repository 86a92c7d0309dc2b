import os
import shutil
import subprocess
import sys

import pytest
from helpers import REFERENCE, Project, git


@pytest.fixture(scope="session", autouse=True)
def plain_environment(tmp_path_factory):
    """No test depends on the developer's git configuration or terminal."""
    config = tmp_path_factory.mktemp("git") / "config"
    config.write_text("[user]\nname = Test\nemail = test@example.invalid\n[gc]\nauto = 0\n")
    os.environ.update(GIT_CONFIG_GLOBAL=str(config), GIT_CONFIG_NOSYSTEM="1", COLUMNS="100")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or no test could see bytecode written into a checkout


@pytest.fixture(scope="session")
def template(tmp_path_factory, plain_environment):
    folder = tmp_path_factory.mktemp("template")
    Project(folder).run("example", "copy")
    return folder / "copy"


@pytest.fixture
def project(template, tmp_path):
    """A copy of the example to edit."""
    return Project(shutil.copytree(template, tmp_path / "project"))


@pytest.fixture(scope="session")
def clean_reports(template, tmp_path_factory):
    """The reports of the example as it comes."""
    return Project(shutil.copytree(template, tmp_path_factory.mktemp("clean") / "project")).results()


@pytest.fixture(scope="session")
def make_checkout():
    if not REFERENCE.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "needs FramePort's reference data; see docs/architecture.md"
        )

    def make(folder, *options):
        subprocess.run([sys.executable, "-B", REFERENCE / "make_checkout.py", folder, *options], check=True)
        project = Project(folder / "frameport")
        project.write("frameport-eval.toml", "snapshot = '../data/analyses.json'\ncache = '../cache'\n")
        project.cache = folder / "cache"
        git(project.root, "add", "frameport-eval.toml")
        git(project.root, "commit", "-qm", "Settings")
        project.write("calls.log", "")
        return project

    return make


@pytest.fixture
def standin(make_checkout, tmp_path):
    """A checkout with real recipes and recorded answers, which logs its calls."""
    return make_checkout(tmp_path)
