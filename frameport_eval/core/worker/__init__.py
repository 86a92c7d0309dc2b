"""The process that imports FramePort.

It runs under the checkout's interpreter, so it may import only itself and the standard library.
The client names a function here as "module.function", and calls it with one JSON value.
"""
