"""Which released apps would use an edited recipe."""

from helpers import DEV, git, links

CATALOG = "src/frameport/recommend/catalog.py"


def releases(project):
    return {recipe["package"]: recipe["releases"] for recipe in project.json("diff")["recipes"]}


def test_the_oldest_release_and_those_that_an_edit_shuts_out(project):
    project.set_recipe("org.example.plain")
    project.set_recipe("org.example.versioned", min_app="0.2.0")
    project.set_recipe("org.example.newest", frame=["frame.stable_android_id"])
    project.set_recipe(DEV, frame=["frame.unity_multipass"])
    assert releases(project) == {
        "org.example.plain": {"oldest": "v0.1.0", "refusal": "", "shut_out": []},
        "org.example.versioned": {"oldest": "v0.2.0", "refusal": "", "shut_out": []},
        "org.example.newest": {"oldest": None, "refusal": "frame.stable_android_id is unknown", "shut_out": []},
        DEV: {"oldest": "v0.3.0", "refusal": "", "shut_out": ["v0.1.0", "v0.2.0"]},
    }
    project.set_recipe("org.example.plain", origin="user")
    text = project.run("diff").text
    assert (
        "its loader skips it" in text
        and "no release does yet" in text
        and "v0.3.0; SHUTS OUT v0.1.0, v0.2.0, which could use it before" in text
    )


def test_tags_go_by_version_and_each_is_asked_once_for_a_text(project, tmp_path):
    log = tmp_path / "asked"
    whole = project.read(CATALOG)
    project.replace(CATALOG, "def unusable_reason", "def other")
    project.commit()
    git(project.root, "tag", "v0.0.1")
    project.write(CATALOG, whole)
    project.replace(CATALOG, "    needed, own = ", f"    open({str(log)!r}, 'a').write('x')\n    needed, own = ")
    project.commit()
    git(project.root, "tag", "-am", "Release", "v0.10.0")
    git(project.root, "tag", "vendor-drop")

    for notes, asked in (("one", "x"), ("two", "xx"), ("one", "xx")):
        project.set_recipe("org.example.new", notes=notes, frame=["frame.unity_multipass"])
        assert releases(project)["org.example.new"]["oldest"] == "v0.3.0" and log.read_text() == asked
    git(project.root, "tag", "-d", "v0.1.0", "v0.2.0", "v0.3.0", "v0.10.0")
    assert releases(project) == {"org.example.new": None} and "no release can say" in project.run("diff").text


@links
def test_a_tag_is_asked_again_when_an_ignored_file_appears(project):
    project.write(".gitignore", project.read(".gitignore") + "built/\n")
    built = "(__import__('pathlib').Path(__file__).parents[3] / 'built/table').exists()"
    project.replace(
        CATALOG, "    needed, own = ", f"    if not {built}:\n        return 'no table'\n    needed, own = "
    )
    project.commit()
    git(project.root, "tag", "v0.10.0")
    project.set_recipe("org.example.new")
    assert releases(project)["org.example.new"]["refusal"] == "no table"
    project.write("built/table", "")
    assert releases(project)["org.example.new"]["refusal"] == ""
