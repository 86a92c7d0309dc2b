"""What doit's extension points need for no result to be stale. Nothing here knows FramePort.

docs/architecture.md explains how the pieces fit.
"""
