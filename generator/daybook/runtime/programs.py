"""Finds other programs on the PATH."""

import os
import sys


def find_program(name: str, *, allow_batch: bool = False) -> str:
    """Return the full path of a program, or "". The current folder is never searched: it may be anyone's repository.

    On Windows, `shutil.which` looks there first, and may pick the shell script that npm leaves beside its batch file.
    A batch file counts only with `allow_batch`, because cmd.exe takes characters such as & in its arguments as its own.
    """
    extensions = [""]
    if sys.platform == "win32":
        extensions = [".exe", ".cmd", ".bat"] if allow_batch else [".exe"]
    folders = filter(os.path.isabs, os.get_exec_path())
    paths = (os.path.join(folder, name + extension) for folder in folders for extension in extensions)
    return next((path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)), "")
