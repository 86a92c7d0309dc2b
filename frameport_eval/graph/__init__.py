"""The task graph: what each step reads and writes, and when it is stale. The only package that knows doit."""
