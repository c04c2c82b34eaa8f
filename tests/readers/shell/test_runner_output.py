"""Checks the verdicts against what each runner really printed for a tiny invented project.

Each file in `runner_output` holds the runner's version, its command, and the exit status and output of three runs.
Blank lines, stack frames and lines with a local path or an address are left out.
"""

import json
from pathlib import Path

import pytest

from daybook.model.outcomes import CheckRun
from daybook.readers.shell import checks
from daybook.readers.shell.commands import Execution
from daybook.readers.shell.runners import RUNNERS

EXPECTED = {
    "pass": CheckRun(0, passed=True),
    "fail": CheckRun(0, passed=False),
    "nothing": CheckRun(0, passed=False, is_unjudged=True),
}


@pytest.mark.parametrize("case", EXPECTED)
@pytest.mark.parametrize("name", [runner.name for runner in RUNNERS])
def test_real_output_is_judged_alone_behind_a_pipe_and_behind_a_script(name, case):
    record = json.loads((Path(__file__).parent / "runner_output" / f"{name}.json").read_text("utf-8"))
    command, output, failed = record["command"], "\n".join(record[case]["output"]), record[case]["exit"] != 0
    lines = [(command, failed), (f"{command} 2>&1 | cat", False), ("make test", failed)]
    assert [checks.test_run(Execution(line, output, status), 0) for line, status in lines] == [EXPECTED[case]] * 3
