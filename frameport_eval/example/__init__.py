"""The example: a small, made-up checkout in FramePort's shape, with made-up games."""
