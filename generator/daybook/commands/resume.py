"""`resume`: hands a session back to its agent."""

import os
import re
import shlex
import shutil
import signal
import subprocess
from typing import NamedTuple

from daybook.model.errors import DaybookError
from daybook.pipeline.catalog import Catalog
from daybook.privacy.sanitize import sanitize
from daybook.readers import identify, reader_named
from daybook.readers.protocol import Reader


class Resumption(NamedTuple):
    session: str
    folder: str
    home: str
    has_log: bool
    reader: Reader

    @property
    def is_in_usual_home(self) -> bool:
        return any(source.home == self.home for source in identify(self.reader.default_homes()[0]))

    def command(self) -> str:
        """For the user's shell: POSIX, or PowerShell on Windows."""
        if sanitize(self.folder) != self.folder:
            raise DaybookError("the session's folder has control characters in its name, so the command is not printed")
        if os.name == "nt":
            quoted = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", self.folder)
            change = f"Set-Location -LiteralPath '{quoted}'; "
        else:
            change = f"cd {shlex.quote('./' + self.folder if self.folder.startswith('-') else self.folder)} && "
        return f"{change if self.folder else ''}{' '.join(self.reader.resume_command(self.session))}"

    def launch(self) -> int:
        name, *arguments = self.reader.resume_command(self.session)
        program = shutil.which(name)
        if not program:
            raise DaybookError(f"{name} is not on the PATH; --print shows the command")
        if self.folder and not os.path.isdir(self.folder):
            raise DaybookError(f"the session's folder {self.folder} no longer exists; --print shows the command")
        before = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is now the agent's to handle
        try:
            return subprocess.run([os.path.abspath(program), *arguments], cwd=self.folder or None).returncode
        finally:
            signal.signal(signal.SIGINT, before)


def resumption(catalog: Catalog, session: str) -> Resumption:
    if not re.fullmatch(r"\w[\w.-]*", session, re.ASCII):
        raise DaybookError("this session's id is not one that an agent gives, so it is not put in a command")
    history = own = catalog.history(session)
    tried = {session}
    # An agent finds a session by the folder that it started in. An unused fork is in its parent's.
    while not history.started_in and history.fork and history.fork.parent not in tried:
        tried.add(history.fork.parent)
        history = catalog.history(history.fork.parent)
    logs = [log.stored for log in own.logs if not log.stored.file.agent and not log.stored.is_gone]
    return Resumption(session, history.started_in, (logs or own.files)[0].home, bool(logs), reader_named(own.reader))
