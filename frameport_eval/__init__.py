"""Score FramePort's patch rules against its catalog.

`__version__` is the only public Python name.
"""

__version__ = "0.1.0"
