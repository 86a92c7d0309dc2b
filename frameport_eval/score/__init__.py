"""`eval`: the scores of the rules against the catalog."""
