"""`history` on the scores and decisions, end to end."""

import os
import subprocess

from helpers import DEV, UNITY_RULES, Project, cold, f1s, git, recipe, slow

BAD_COMMIT = 137


def dev_f1s(point):
    return [point["splits"]["dev"]["strict_f1"], point["splits"]["dev"]["dated_f1"]]


def test_since_takes_in_the_day_itself_and_the_last_point_is_todays_score(project):
    project.run("history", "--since", "2026-10-22")
    points = project.report("history")["points"]
    assert [point["date"] for point in points] == ["2026-10-22", "2026-11-05"]
    assert dev_f1s(points[-1]) == f1s(project)


def test_a_holdout_game_is_refused_and_a_patch_needs_analyses(project):
    assert "is in the holdout" in project.run("history", "snail mail", code=2).stderr
    project.write("frameport-eval.toml", "")
    assert "there are no analyses" in project.run("history", "unreal_audio", code=2).stderr


@slow
@cold
def test_each_point_of_the_history_is_that_commits_score_on_todays_catalog(project, tmp_path):
    project.set_recipe(DEV, frame=["frame.unity_text_input"])
    done = project.run("history", "--points", "5")
    points = project.report("history")["points"]
    days = ["2026-09-01", "2026-09-11", "2026-09-24", "2026-10-08", "2026-11-05"]
    assert [point["date"] for point in points] == days
    assert "running past revisions" in done.stderr
    assert not done.problems
    git(tmp_path, "clone", "-q", project.root, "then")
    git(tmp_path / "then", "checkout", "-q", points[2]["commit"])
    then = Project(tmp_path / "then")
    then.write(recipe(DEV), project.read(recipe(DEV)))
    assert f1s(then) == dev_f1s(points[2])
    assert f1s(project) == dev_f1s(points[-1])


@slow
def test_commits_keep_gits_order_and_a_broken_one_is_skipped_with_its_own_path(project):
    project.add_rule("return Suggestion('all')", "worse")
    project.commit("2026-09-02")  # earlier than its parent
    project.add_rule("1 / 0", "worse")
    project.commit("2026-12-02")
    (project.root / "src/frameport/patches/frame/worse.py").unlink()
    project.commit("2026-12-03")
    history = project.json("history", "--since", "HEAD~3")
    steps = {(step["direction"], step["date"]) for step in history["steps"]}
    assert steps == {("fall", "2026-09-02"), ("rise", "2026-12-03")}
    [skipped] = history["skipped"]
    assert skipped["reason"].startswith("src/frameport/patches/frame/worse.py:8:")
    assert os.sep + "_steps" not in skipped["reason"]


@slow
def test_the_commits_before_a_date_give_the_starting_state(project):
    def changes(since):
        found = project.json("history", "tin comet", "--since", since)
        return [(change["date"], change["suspects"]) for change in found["changes"]]

    project.replace(UNITY_RULES, ">= 4", ">= 8")
    project.commit("2026-12-01")
    assert changes("2026-12-01") == [("2026-12-01", 1)]
    project.add_rule("1 / 0", "broken")
    project.commit("2026-12-02")
    (project.root / "src/frameport/patches/frame/broken.py").unlink()
    project.replace(UNITY_RULES, ">= 8", ">= 4")
    project.commit("2026-12-03")
    assert changes("2026-12-03") == [("2026-12-03", 2)]  # the commit before it cannot run


def add_200_commits(project, log):
    """One breaks a rule. Each logs when it is imported, so no two share an answer."""
    init = "src/frameport/__init__.py"
    stream = ""
    for number in range(200):
        subject = f"Edit {number}"
        files = {init: f"{project.read(init)}open({str(log)!r}, 'a').write('{number} ')\n"}
        if number == BAD_COMMIT:
            subject = "The bad one"
            files[UNITY_RULES] = project.read(UNITY_RULES).replace(">= 4", ">= 8")
        stream += "commit refs/heads/main\n"
        stream += f"committer T <t@example.invalid> {1795000000 + number} +0000\n"
        stream += f"data {len(subject)}\n{subject}\n"
        if number == 0:
            stream += f"from {git(project.root, 'rev-parse', 'HEAD')}\n"
        for name, text in files.items():
            stream += f"M 644 inline {name}\ndata {len(text.encode())}\n{text}\n"
    command = ["git", "fast-import", "--quiet"]
    subprocess.run(command, input=stream.encode(), cwd=project.root, check=True)
    git(project.root, "reset", "-q", "--hard")


@slow
def test_one_bad_commit_among_200_is_named_after_few_runs(project, tmp_path):
    log = tmp_path / "imports"
    add_200_commits(project, log)
    bad = git(project.root, "rev-parse", f"HEAD~{199 - BAD_COMMIT}")[:8]

    text = project.run("history").text
    assert f'{bad} of 2026-11-18, "The bad one".' in text.partition("Largest fall")[2]
    runs = len(log.read_text().split())
    assert runs <= 25
    # A patch shares those runs, and asks once for its class. A game has two searches of its own.
    for name, most in (("frame.unity_no_msaa", runs + 1), ("tin comet", runs + 40)):
        text = project.run("history", name).text
        assert '"The bad one" frame.unity_no_msaa: broken: the rules no longer suggest it' in text
        assert "Edit " not in text
        assert len(log.read_text().split()) <= most
