# The workflow that the docs gave before there was `check --ci`. It must keep working.
on:
  push:
    branches: ["**"]
  pull_request:
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with: {fetch-depth: 0}  # for merge bases, trailers, intro dates and release tags
      - uses: actions/setup-python@v6
        with: {python-version: "3.12"}
      - run: pip install . "git+URL@COMMIT"
      - name: Choose the earlier revision
        env:
          BEFORE: ${{ github.event.before }}
          FORCED: ${{ github.event.forced }}
          DEFAULT: ${{ github.event.repository.default_branch }}
        run: |
          base=$BEFORE  # all zeros for the first push, which means no earlier commit
          if [ "$GITHUB_EVENT_NAME" = pull_request ]; then
            base=HEAD^1  # GitHub checks the pull request out already merged
          elif [ "$GITHUB_REF_NAME" != "$DEFAULT" ]; then
            base=origin/$DEFAULT  # all of the branch, so it may be new or rewritten
          elif [ "$FORCED" = true ]; then
            # Make the old tip a parent, with no file changed, so that what the push dropped is seen too.
            git fetch origin "$BEFORE"
            git -c user.name=gate -c user.email=gate@example.invalid \
              merge --strategy=ours --no-commit --allow-unrelated-histories "$BEFORE"
          fi
          echo "BASE=$base" >> "$GITHUB_ENV"
      - run: |
          frameport-eval diff --base "$BASE"
          cat .eval-results/reports/diff.md >> "$GITHUB_STEP_SUMMARY"
      - run: frameport-eval check --against "$BASE" --format github
