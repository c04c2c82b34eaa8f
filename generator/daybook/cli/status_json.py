"""The status as JSON. Every name and message passes the gate."""

import json

from daybook.commands.status import Status, price_lines
from daybook.model.clock import Clock
from daybook.privacy.gate import Gate


def status_json(status: Status) -> str:
    safe, clock = Gate(status.options.privacy).line, Clock(status.options.zone)
    build, job = status.build, status.job

    def iso(ms: int) -> str | None:
        return clock.iso(ms) if ms else None

    data = {
        "schema": 1,
        "problems": status.problems,
        "sources": [
            {
                **source._asdict(),
                "path": safe(source.path),
                "label": safe(source.label),
                "agent": source.agent or None,
                "first_day": source.first_day or None,
                "last_day": source.last_day or None,
                "oldest_unarchived": iso(source.oldest_unarchived),
            }
            for source in status.sources
        ],
        "other_homes": [{"agent": home.reader, "path": safe(home.home)} for home in status.other_homes],
        "last_build": build
        and {
            "out": safe(build.out),
            "outcome": build.outcome,
            "started": iso(build.started),
            "ended": iso(build.ended),
            "error": safe(build.error) or None,
            "warnings": build.warnings,
            "last_success": iso(build.succeeded),
        },
        "schedule": job
        and {
            "scheduler": job.scheduler,
            "at": job.at,
            "state": status.job_state,
            "out": safe(job.out),
            "command": list(map(safe, job.command)),
        },
        "ledger": {
            "path": safe(str(status.options.ledger)),
            "bytes": status.ledger_bytes,
            "state": status.ledger_state,
        },
        "unpriced_models": [{"model": model, "config": price_lines(model)} for model in map(safe, status.unpriced)],
    }
    return json.dumps(data, indent=2, ensure_ascii=False)
