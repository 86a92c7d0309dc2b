"""Child processes, signals, the terminal and safe writes.

Import nothing here: the handler for Ctrl-C must be in place before any slow import.
"""
