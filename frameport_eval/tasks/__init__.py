"""The graph: plain `task_*` dicts, and their actions. dodo.py draws it."""
