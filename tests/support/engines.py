"""Asking a checkout's code without running the graph, and seeing what a run asks and finds."""

import json
import shutil
from contextlib import contextmanager
from unittest import mock

from doit.task import Task
from helpers import Project

from frameport_eval.core.engine.catalog import RecipeSet
from frameport_eval.core.engine.client import Worker
from frameport_eval.core.graph.declare import Job, Session, needs
from frameport_eval.core.graph.services import ENGINE
from frameport_eval.core.resolution import resolve

ONE = "org.example.one"
TWO = "org.example.two"


def source_only(template, folder):
    """A checkout with the example's source, and with no recipes, history or cache."""
    shutil.copytree(template / "src", folder / "src")
    return Project(folder)


def analyses(*packages):
    return {package: {"package": package, "abis": ["arm64-v8a"]} for package in packages}


def recipes(scale_of_two):
    """The catalog of two games, which differs only in the second one's adapter.scale."""
    texts = {
        f"{ONE}.yaml": f"package: {ONE}\ntitle: One\n",
        f"{TWO}.yaml": f"package: {TWO}\ntitle: Two\nadapter: {{scale: {scale_of_two}}}\n",
    }
    return RecipeSet({name: text.encode() for name, text in texts.items()})


@contextmanager
def engine_of(checkout, **settings):
    """Yield the work tree's engine for one run. Runs on a checkout share its cache."""
    session = Session(resolve(settings, checkout.root), [])
    try:
        yield Job(session, Task("test", None), needs(ENGINE)).get(ENGINE)
    finally:
        session.close()


@contextmanager
def questions_to_workers():
    """Yield a list that gets the job and the item's name for each question that a worker gets."""
    questions = []
    original = Worker.replies

    def replies(worker, job, items, timeout_factor=1):
        questions.extend((job, name) for name in items)
        return original(worker, job, items, timeout_factor)

    with mock.patch.object(Worker, "replies", replies):
        yield questions


def names_asked(questions, job):
    return [name for asked_job, name in questions if asked_job == job]


def problem_codes(project, *arguments, code=0):
    """Run a command, and list the codes of its problems."""
    printed = project.run(*arguments, "--format", "json", code=code).stdout
    return [problem["code"] for problem in json.loads(printed)["problems"]]
