"""Results as text.

A screen is a list of blocks, which the terminal and Markdown each lay out and escape.
"""
