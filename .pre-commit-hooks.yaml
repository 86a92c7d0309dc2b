- id: lint
  name: frameport-eval lint
  description: Find the recipes that FramePort would skip, misread or crash on.
  entry: frameport-eval lint
  language: python
  stages: [pre-commit, pre-merge-commit, manual] # a push is judged by its commits, not by the work tree
  pass_filenames: false
  always_run: true # pre-commit does not count a deleted file as a change
- id: check
  name: frameport-eval check
  description: Fail if a commit makes anything worse for players.
  entry: frameport-eval check
  args: [--against=HEAD]
  language: python
  stages: [pre-commit, pre-merge-commit, manual]
  pass_filenames: false
  always_run: true
- id: check-push
  name: frameport-eval check --push
  description: Fail if a push makes anything worse for players.
  entry: frameport-eval check --push
  language: python
  stages: [pre-push]
  verbose: true # a pass names what was excused
  pass_filenames: false
  always_run: true
