"""Runs under the checkout's interpreter, so it may import only itself and the standard library."""
