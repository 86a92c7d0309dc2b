"""One module for each command, with its task and its flags. doit and the console script share them."""
