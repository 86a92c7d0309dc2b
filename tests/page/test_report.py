"""`report`, as far as it can be tested with no browser."""

import json
import re


def test_the_page_holds_every_game_and_candidate(project):
    written = project.json("report", "--points", "0")
    page = project.read(written["file"])
    data = json.loads(re.search('<script id="data"[^>]*>(.*)</script>', page)[1])
    fit = project.report("fit-report")
    recipes = {recipe["package"] for recipe in fit["games"] + fit["metadata_only"]}
    analysed = json.loads(project.read("analyses.json")).keys()
    assert {game["package"] for game in data["games"]} == recipes | analysed
    assert sum(len(group["rows"]) for group in data["fit"]) == fit["candidate_count"]
