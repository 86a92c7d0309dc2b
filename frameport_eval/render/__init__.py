"""Results to text. A view is a list of blocks, which the terminal and Markdown each lay out and escape."""
