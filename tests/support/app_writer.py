"""Writes made-up files of FramePort's app: a library, and a diagnostics zip."""

import json
import zipfile

NO_RECIPE = "org.example.lemon_orbit"


def entry(project, package, **changes):
    """The app's entry for one of the example's games, with these facts changed."""
    analysis = json.loads(project.read("analyses.json"))[package]["analysis"] | changes
    return {
        "package": package,
        "title": "In the app",
        "analysis": analysis,
        "apk": "/home/someone/x.apk",
        "recipe": {},
    }


def write_zip(project, *entries):
    """Write a diagnostics zip beside the project, and return its path from there."""
    (project.root / "../app").mkdir(exist_ok=True)
    with zipfile.ZipFile(project.root / "../app/report.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("app/app.log", "private")
        for one in entries:
            archive.writestr(f"games/{one['package']}/entry.json", json.dumps(one))
    return "../app/report.zip"


def write_library(project, *entries):
    """Write a library.json beside the project, and return its path from there."""
    library = {"games": {one["package"]: one for one in entries}, "settings": {"token": "private"}}
    project.write("../app/library.json", json.dumps(library))
    return "../app/library.json"
