import os
import shutil
import subprocess
import sys

import pytest
from helpers import REFERENCE, Project, git

from frameport_eval.core.system.files import remove_tree


def skip_or_fail(reason):
    """Skip a test that lacks something, except in CI."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the tests that need something from outside, so that `-m` can leave them out."""
    for item in items:
        for fixture, mark in (("make_checkout", "reference"), ("browser", "browser")):
            if fixture in item.fixturenames:
                item.add_marker(mark)
        if "browser" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(scope="session", autouse=True)
def plain_environment(tmp_path_factory):
    """No test depends on the developer's git configuration or terminal."""
    config = tmp_path_factory.mktemp("git") / "config"
    config.write_text("[user]\nname = Test\nemail = test@example.invalid\n[gc]\nauto = 0\n")
    os.environ.update(GIT_CONFIG_GLOBAL=str(config), GIT_CONFIG_NOSYSTEM="1", COLUMNS="100")
    # Or no test could see bytecode written into a checkout.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session")
def template(tmp_path_factory, plain_environment):
    folder = tmp_path_factory.mktemp("template")
    Project(folder).run("example", "copy")
    return folder / "copy"


@pytest.fixture(scope="session")
def workplace(tmp_path_factory):
    """All tests of a process work at this one path, since a cache is good only there."""
    return tmp_path_factory.mktemp("workplace").resolve() / "test"


@pytest.fixture
def tmp_path(workplace):
    workplace.mkdir()
    yield workplace
    remove_tree(workplace)


@pytest.fixture(scope="session")
def warm_template(template, workplace, tmp_path_factory):
    """The example with a cache that is up to date at the place of `project`."""
    project = Project(shutil.copytree(template, workplace / "project"))
    project.doit("eval", "fit-report", "diff", "check", "against=HEAD")
    for file in (project.root / "patch-intro-dates.json", *project.cache.glob("reports/diff.*")):
        file.unlink()
    kept = project.root.rename(tmp_path_factory.mktemp("warm") / "project")
    workplace.rmdir()
    return kept


@pytest.fixture
def project(request, template, warm_template, tmp_path):
    """A copy of the example to edit. It has a warm cache, unless the test is marked `cold`."""
    source = template if request.node.get_closest_marker("cold") else warm_template
    return Project(shutil.copytree(source, tmp_path / "project", copy_function=shutil.copy))


@pytest.fixture(scope="session")
def clean_reports(template, tmp_path_factory):
    """The reports of eval and fit-report on the example as it comes, from an empty cache."""
    return Project(
        shutil.copytree(template, tmp_path_factory.mktemp("clean") / "project")
    ).results()


@pytest.fixture(scope="session")
def make_checkout():
    if not REFERENCE.is_dir():
        skip_or_fail("needs FramePort's reference data; see CONTRIBUTING.md")

    def make(folder, *options):
        subprocess.run(
            [sys.executable, "-B", REFERENCE / "make_checkout.py", folder, *options], check=True
        )
        project = Project(folder / "frameport")
        project.write(
            "frameport-eval.toml", "snapshot = '../data/analyses.json'\ncache = '../cache'\n"
        )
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


@pytest.fixture(scope="session")
def reported(template, tmp_path_factory):
    """The example with its page written. Tests share it, so none may edit it."""
    project = Project(shutil.copytree(template, tmp_path_factory.mktemp("reported") / "project"))
    project.run("report", "--points", "5")
    return project


@pytest.fixture(scope="session")
def reported_standin(make_checkout, tmp_path_factory):
    """The same for three copies of the reference data, in which one game has a made-up title."""
    project = make_checkout(tmp_path_factory.mktemp("reported-standin"), "--scale", "3")
    project.set_recipe(
        "com.resolutiongames.demeo", title="Made-up Pok\u00e9mon: Bj\u00f8rn\u2019s Half-Day\u2122"
    )
    project.run("report", "--points", "0")
    return project


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not program:
        skip_or_fail("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program) as browser,
    ):
        yield browser


@pytest.fixture
def open_page(browser):
    """Fails the test if the page logs anything, opens an alert, or asks for anything but itself."""
    page = browser.new_page()
    noise = []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda what: noise.append(what))
    page.on("request", lambda request: request.is_navigation_request() or noise.append(request.url))

    def open_it(project, *arguments, width=1280, view=""):
        """With `arguments`, the page is written first. `view` follows # in the address."""
        page.set_viewport_size({"width": width, "height": 800})
        if arguments:
            project.run("report", *arguments)
        page.goto("about:blank")
        page.goto(
            (project.cache / "reports" / "index.html").as_uri() + (f"#{view}" if view else "")
        )
        return page

    yield open_it
    page.close()
    assert not noise
