"""The ways in which a made-up rule can read a limit, none of them a plain `open` or `import`."""

FILE = "src/frameport/limit.cfg"
READERS = {
    "pkgutil": "__import__('pkgutil').get_data('frameport', 'limit.cfg')[-1:]",
    "runpy": "__import__('runpy').run_path({path})['LIMIT']",
    "FileIO": "__import__('io').FileIO({path}).read()[-1:]",
    "environ": "os.environ.copy().get('FRAMEPORT_MADE_UP_LIMIT', 0)",
}
# An expression for the checkout's folder, in a rule that `Project.add_rule` writes.
ROOT = "__import__('pathlib').Path(__file__).parents[4]"


def limit_read_by(way):
    """Return an expression for a rule that `Project.add_rule` writes."""
    path = "str(__import__('pathlib').Path(__file__).parents[2] / 'limit.cfg')"
    return f"int({READERS[way].format(path=path)})"


def set_limit(project, limit, monkeypatch):
    """Set the limit for every way at once."""
    project.write(FILE, f"LIMIT = {limit}")
    monkeypatch.setenv("FRAMEPORT_MADE_UP_LIMIT", str(limit))
