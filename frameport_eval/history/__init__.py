"""`history`: how the scores, or one game or patch, changed from commit to commit."""
