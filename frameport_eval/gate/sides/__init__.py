"""Making the sides of a comparison: the code, recipes and analyses of the work tree or of a commit."""
