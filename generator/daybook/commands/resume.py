"""Implements `resume`, which hands a session back to its agent."""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

from daybook.model.errors import DaybookError
from daybook.model.headlines import PRODUCTS
from daybook.pipeline.catalog import Catalog
from daybook.privacy.sanitize import sanitize
from daybook.readers import identify, reader_named
from daybook.readers.protocol import Reader
from daybook.report.projects.folders import normal, worktree_of
from daybook.runtime.programs import find_program


class Resumption(NamedTuple):
    """Says where and with which agent a session can be resumed."""

    session: str
    folder: str
    home: str
    has_log: bool
    reader: Reader

    @property
    def product(self) -> str:
        return PRODUCTS[self.reader.name]

    @property
    def is_in_usual_home(self) -> bool:
        return any(source.home == self.home for source in identify(self.reader.default_homes()[0]))

    @property
    def existing_folder(self) -> str:
        """Return the session's folder if it exists, else the repository of a removed worktree, else an empty string."""
        return next(filter(os.path.isdir, (self.folder, worktree_of(normal(self.folder))[1])), "")

    @property
    def is_folder_gone(self) -> bool:
        """Return whether the session's folder was deleted from this machine.

        A folder of which no trace is here may be another machine's, where the command will run.
        """
        parents = [parent for parent in Path(self.folder).parents if len(parent.parts) > 2]
        return not os.path.isdir(self.folder) and any(map(os.path.isdir, parents))

    def command(self) -> str:
        """Return the command that resumes the session, for a POSIX shell or, on Windows, for PowerShell."""
        folder = self.existing_folder if self.is_folder_gone else self.folder
        if sanitize(folder) != folder:
            raise DaybookError("the session's folder has control characters in its name, so the command is not printed")
        if os.name == "nt":
            quoted = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", folder)
            change = f"Set-Location -LiteralPath '{quoted}'; "
        else:
            change = f"cd {shlex.quote('./' + folder if folder.startswith('-') else folder)} && "
        return f"{change if folder else ''}{' '.join(self.reader.resume_command(self.session))}"

    def launch(self) -> int:
        """Run the agent on the session, and return its exit code."""
        name, *arguments = self.reader.resume_command(self.session)
        program = find_program(name, allow_batch=True)
        if not program:
            raise DaybookError(f"{name} is not on the PATH; --print shows the command")
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is now the agent's to handle
        try:
            return subprocess.run([program, *arguments], cwd=self.existing_folder or None).returncode
        finally:
            signal.signal(signal.SIGINT, before)


def resumption(catalog: Catalog, session: str) -> Resumption:
    """Work out the folder, the home and the agent with which to resume a session."""
    if not re.fullmatch(r"\w[\w.-]*", session, re.ASCII):
        raise DaybookError("this session's id is not one that an agent gives, so it is not put in a command")
    history = own = catalog.history(session)
    if not own.files:
        raise DaybookError(f"there is no log of {session} here: it is known only from a shared file or a site's cards")
    tried = {session}
    # An agent finds a session by the folder that it started in. An unused fork is in its parent's.
    while not history.started_in and history.fork and history.fork.parent not in tried:
        tried.add(history.fork.parent)
        history = catalog.history(history.fork.parent)
    logs = [log.stored for log in own.logs if not log.stored.file.agent and not log.stored.is_gone]
    moved_to = next((log.facts.relocated_to for log in logs if log.facts.relocated_to), "")
    return Resumption(
        session, moved_to or history.started_in, (logs or own.files)[0].home, bool(logs), reader_named(own.reader)
    )
