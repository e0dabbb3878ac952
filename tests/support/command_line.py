"""The `inkhorn` command, in this process or from a shell."""

import os
import shlex
import subprocess
import sys

from inkhorn.cli.main import main


def status_of(argv):
    try:
        return main(argv)
    except SystemExit as ended:
        return ended.code


def shell(line, folder, **environment):
    """Run `line` in `folder`, where `inkhorn` is this interpreter's. Gives the status and both streams."""
    script = f'inkhorn() {{ {shlex.quote(sys.executable)} -m inkhorn "$@"; }}\n{line}'
    done = subprocess.run(
        ["sh", "-c", script],
        cwd=folder,
        env=os.environ | environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    return done.returncode, done.stdout, done.stderr
