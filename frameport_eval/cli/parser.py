"""argparse, with its complaints as our errors."""

import argparse
from typing import NoReturn

from ..schema.errors import error


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise error("usage", message, f"see {self.prog} --help")
