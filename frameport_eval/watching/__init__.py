"""The waiting side of `watch`. The runs themselves are in `cli/standby.py`."""
