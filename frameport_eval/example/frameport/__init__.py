"""Example rules with FramePort's API. They are made up, and say nothing about real games."""
