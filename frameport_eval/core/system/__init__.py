"""Child processes, signals, the terminal and safe writes. Import nothing here: Ctrl-C is handled first."""
