"""Asking a checkout's own code, which runs in a worker, and storing its answers.

Start at `engine.py`. It looks in the store (`answers.py`), and puts what is missing to workers
(`attempt.py`), which it takes from the run's pool (`workers.py`). `client.py` talks to one worker.
"""
