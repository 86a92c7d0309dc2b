"""The text of our pre-push hook, the lines for other hooks, and what a hook's text tells."""

import hashlib
import re
import shlex

from frameport_eval.core.settings.project import SOURCE

PYTHON_KEY = "frameport-eval.python"  # in git's config
KEPT_NAME = "pre-push.before-gate"  # not pre-push.legacy, which pre-commit would overwrite

_MARK = "# Written by frameport-eval init"
# git's lines can be read only once, and git-lfs uploads nothing without them. So this opens a copy
# of them twice: as descriptor 3 for the gate, and as the standard input for all that follows.
_COPY_INPUT = 'refs=$(mktemp) && cat >"$refs" && exec <"$refs" 3<"$refs" && rm "$refs" || exit 2'

HOOK = f"""#!/bin/sh
{_MARK}. Put your own checks in {KEPT_NAME}, beside this file.
{_COPY_INPUT}

# A git client's PATH may lack the tool, so git's config says where it is.
python=$(git config {PYTHON_KEY})
if "$python" -P -c "import frameport_eval" 2>/dev/null; then
    "$python" -P -m frameport_eval check --push "$@" <&3 || exit $?
elif command -v frameport-eval >/dev/null; then
    frameport-eval check --push "$@" <&3 || exit $?
else
    echo "frameport-eval is neither where init left it nor on the PATH, so nothing was pushed." >&2
    echo "Install it, as with uv tool install, and run frameport-eval init again." >&2
    echo "git push --no-verify is the way past this check." >&2
    exit 2
fi

kept="$(dirname "$0")/{KEPT_NAME}"
if [ -x "$kept" ] && [ "$0" != "$kept" ]; then
    exec "$kept" "$@" 3<&-
fi

# git-lfs installs its hook only where there is none. Without it, no large file is uploaded.
if [ -d "$(git rev-parse --git-common-dir)/lfs/objects" ] && command -v git-lfs >/dev/null; then
    exec git lfs pre-push "$@" 3<&-
fi
""".encode()

# The SHA-256 of each hook that init has written. When HOOK changes, add that of its last text.
_OUR_DIGESTS = {
    hashlib.sha256(HOOK).hexdigest(),
    "419a046a61cec0882895657b748cb8d812b0b9f7c296db6c10edd3471f280093",
}
# How a script names its own path, takes the folder of that, and sources another script.
_OWN_PATH = re.compile(rb"\$\{?0\b|BASH_SOURCE|argv\[0\]|PROGRAM_NAME|(?i:__file__)")
_OWN_FOLDER = re.compile(rb"""dirname[ "'-]*\$\{?(?:0|BASH_SOURCE)|\$\{0%/\*\}""")
_SOURCING = re.compile(rb"(?:^|[;&|]|\bthen)\s*(?:\.|source)\s")


def is_ours(text: bytes) -> bool:
    """Whether `init` wrote exactly this hook, so that replacing it loses nothing of the user's."""
    return hashlib.sha256(text.replace(b"\r\n", b"\n")).hexdigest() in _OUR_DIGESTS


def may_use_its_name(text: bytes) -> bool:
    """Whether a hook may look at its own file name, and so stop working if it is renamed."""
    if _MARK.encode() in text:
        return False
    for line in text.splitlines():
        # Using its own folder is harmless, since renaming keeps that. The exception is a line that
        # sources another script, which can then see the hook's name.
        if not _SOURCING.search(line):
            line = _OWN_FOLDER.sub(b"", line)
        if _OWN_PATH.search(line):
            return True
    return False


def lines_to_add(checkout_prefix: str | None = None) -> list[str]:
    """Return the lines that gate a push from the top of a shell script.

    With `checkout_prefix`, they skip the check in a repository that has no checkout at that path.
    """
    call = 'frameport-eval check --push "$@" <&3 || exit $?'
    if checkout_prefix is not None:
        call = f"[ ! -d {shlex.quote(checkout_prefix + SOURCE)} ] || {call}"
    return [_COPY_INPUT, call]
