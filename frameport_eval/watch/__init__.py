"""`watch`: rerun a command on each save. The runs themselves are in `cli/standby.py`."""
