"""What the checks find, and the report made of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bip3d.redaction import without_credentials

OK, WARNING, FAILED = "ok", "warning", "FAILED"
_NAMED = 4  # places that are named beside a good result which they share


@dataclass
class Finding:
    """A check gives the first four fields. Its probe adds the others."""

    text: str
    level: str = OK
    remedy: str = ""
    speed: float | None = None  # of a link, in bytes a second
    check: str = ""
    place: str = ""


def report(findings: Sequence[Finding]) -> str:
    """List the findings check by check, with those that several places share on one line."""
    groups: dict[str, dict[tuple[str, str, str], list[str]]] = {}
    for finding in findings:
        key = finding.level, finding.text, finding.remedy
        groups.setdefault(finding.check, {}).setdefault(key, []).append(finding.place)
    lines = []
    for check, results in groups.items():
        for number, ((level, text, remedy), places) in enumerate(results.items()):
            if level == OK and len(places) > _NAMED:
                places = [*places[: _NAMED - 1], f"and {len(places) - _NAMED + 1} more"]
            lines.append(f"{'' if number else check:15}{level:9}{', '.join(places)}: {text}")
            lines += [f"{'':24}Remedy: {remedy}"] * bool(remedy)
    # Texts quote other programs' output, which must not steer the terminal.
    return "\n".join(without_credentials(re.sub(r"[\x00-\x1f\x7f]+", " ", line)) for line in lines)


def verdict(findings: Sequence[Finding], level: str) -> str:
    """Name the checks that ended at `level`, each with its places."""
    places: dict[str, list[str]] = {}
    for finding in findings:
        if finding.level == level and finding.place not in places.setdefault(finding.check, []):
            places[finding.check].append(finding.place)
    return "; ".join(f"{check} on {', '.join(names)}" for check, names in places.items())


def size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.{int(count < 1e7)}f} MB"
