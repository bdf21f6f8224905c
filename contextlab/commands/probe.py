"""Run a real Claude Code client against a scripted API, and compare what it sends with the simulation."""

import argparse
import datetime
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from contextlab.output import refuse_foreign_file, write_own_file
from contextlab.probe import checks, report
from contextlab.probe.real import TIMEOUT_SECONDS, RealClient
from contextlab.probe.recording import SIGNATURE, ProbeRecording, nearest_recording
from contextlab.simulation import facts
from contextlab.simulation.errors import within


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--client",
        type=Path,
        required=True,
        metavar="PATH",
        help="the path of the claude program to test",
    )
    parser.add_argument(
        "--as-version", metavar="V", help="compare with the facts of this release, not its own"
    )
    parser.add_argument("--json", action="store_true", help="print every check as JSON")
    part = parser.add_mutually_exclusive_group()
    part.add_argument(
        "--only", nargs="+", choices=checks.SECTIONS, metavar="SECTION", help="run only these: %(choices)s"
    )
    part.add_argument("--record", type=Path, metavar="FILE", help="write what the client did, as a recording")
    parser.add_argument(
        "--timeout",
        type=float,
        default=TIMEOUT_SECONDS,
        metavar="SECONDS",
        help="how long to wait for each answer (default: %(default)s)",
    )
    parser.epilog = (
        "It spends no quota. The exit status is 0 if all agree, 1 if any differs, and 2 if it cannot tell."
    )


def run(arguments: argparse.Namespace) -> int:
    within("--timeout", arguments.timeout, 0.1, 3_600)
    if arguments.as_version is not None:
        facts.release(arguments.as_version)
    if arguments.record:
        refuse_foreign_file(arguments.record, SIGNATURE)
    recording = _observe(RealClient(arguments.client, arguments.timeout), arguments.only or checks.SECTIONS)
    facts_version = arguments.as_version or recording.client
    results = checks.compare(recording.outcomes, recording.cases, facts_version)
    if arguments.json:
        print(json.dumps(report.as_json(recording.client, facts_version, results), indent=1))
    else:
        print(report.as_text(recording.client, facts_version, results))
    if arguments.record:
        write_own_file(arguments.record, recording.as_json(), SIGNATURE)
    return 0 if all(check.agrees for check in results) else 1


def _observe(client: RealClient, sections: Sequence[str]) -> ProbeRecording:
    cases = nearest_recording(client.version).cases
    outcomes = {}
    for section in sections:
        print(f"Probing {section}…", file=sys.stderr)
        outcomes[section] = checks.observe(client, section, cases)
    return ProbeRecording(client.version, datetime.date.today(), cases, outcomes)
