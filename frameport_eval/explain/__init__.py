"""`explain`: why a game or a patch scores as it does."""
