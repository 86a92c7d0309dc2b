"""Example rules with FramePort's API. They are made up, and say nothing about real games."""

__version__ = "0.3.0"
