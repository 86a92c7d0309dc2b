"""The ways in which a made-up rule can read a limit, none of them a plain `open` or `import`."""

FILE = "src/frameport/limit.cfg"
READERS = {
    "pkgutil": "__import__('pkgutil').get_data('frameport', 'limit.cfg')[-1:]",
    "runpy": "__import__('runpy').run_path({path})['LIMIT']",
    "FileIO": "__import__('io').FileIO({path}).read()[-1:]",
    "environ": "os.environ.copy().get('FRAMEPORT_MADE_UP_LIMIT', 0)",
}


def limit_read_by(way):
    """An expression for a rule that `Project.add_rule` writes."""
    path = "str(__import__('pathlib').Path(__file__).parents[2] / 'limit.cfg')"
    return f"int({READERS[way].format(path=path)})"


def set_limit(project, limit):
    """For every way at once. Returns the environment to run with."""
    project.write(FILE, f"LIMIT = {limit}")
    return {"FRAMEPORT_MADE_UP_LIMIT": str(limit)}
