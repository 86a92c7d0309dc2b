"""Making a comparison's sides: the code, recipes and analyses of the work tree or a commit."""
