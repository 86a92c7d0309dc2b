"""Files and git history, turned into checked records."""
