"""The timeline's rules: `breakwater bench timeline [FOLDER]`.

It times invented accounts of three sizes. FOLDER holds the NOAA and MAIB accounts that `LABELS` names, to score.
"""

import argparse
import time
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ml.timeline.building import Built, build_timeline
from ml.timeline.rules import read_findings
from ml.timeline.sightings import Extract, Source

# Model-labelled before the rules first read these accounts: the kinds of event, the first one's time, and the tolls.
LABELS: dict[str, tuple[str, str | None, dict[str, int]]] = {
    "maib_1343": ("fire extinguished response", None, {"injured": 0}),
    "maib_2667": ("smoke fire response extinguished", None, {}),
    "noaa_10097": ("explosion fire response", "18:30", {"injured": 6}),
    "noaa_10441": ("fire response", "13:30", {}),
    "noaa_10628": ("fire", None, {}),
    "noaa_6232": ("explosion fire collapse leak response controlled", "19:38", {"dead": 9}),
    "noaa_6375": ("fire", "20:00", {}),
    "noaa_6755": ("fire explosion collision evacuation closure response extinguished", "08:45", {}),
    "noaa_7011": ("fire", None, {}),
    "noaa_8445": ("explosion", None, {}),
    "noaa_9359": ("fire extinguished leak", "00:00", {}),
}
ENTRY = "8月{day}日{hour}时{minute}分，A{block}箱区起火，风速8米/秒，6辆消防车到场，{block}号岸桥受损约30%。\n"


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser(prog="breakwater bench timeline", description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args(arguments).folder
    _built(ENTRY.format(day=1, hour=1, minute=1, block=1))  # loads the places and compiles the patterns
    for entries in (10, 100, 1000):
        times = (divmod(7 * entry, 60) for entry in range(entries))
        text = "".join(ENTRY.format(day=1 + h // 24, hour=h % 24, minute=m, block=m % 9 + 1) for h, m in times)
        started = time.process_time()
        _built(text)
        print(f"{len(text):>7,} characters  {time.process_time() - started:6.2f} s of CPU")
    if folder:
        _score(folder)


def _built(text: str) -> Built:
    source = Source(1, "", datetime.now(UTC), text, True, [Extract("rules", read_findings(text))])
    return build_timeline([source], None, None, {})


def _score(folder: Path) -> None:
    counts = {name: [0, 0, 0] for name in ("kinds of event", "exact starts", "tolls")}
    for name, (kinds, start, tolls) in LABELS.items():
        timeline, hours, _ = _built(next(folder.glob(f"{name}_*.txt")).read_text())
        losses = {
            key.attribute: one.reading.value
            for values in hours.values()
            for key, one in values.items()
            if key.group == "losses"
        }
        pairs: list[tuple[set[Any], set[Any]]] = [
            ({event.kind.value for event in timeline.events} - {"alarm"}, set(kinds.split())),
            ({f"{timeline.start:%H:%M}"} if timeline.start_is_exact else set(), {start} - {None}),
            (set(losses.items()), set(tolls.items())),
        ]
        for count, (found, wanted) in zip(counts.values(), pairs, strict=True):
            count[:] = count[0] + len(found & wanted), count[1] + len(found), count[2] + len(wanted)
            if found != wanted:
                print(f"{name}: wrong {found - wanted or '-'}, missed {wanted - found or '-'}")
    for name, (right, found_count, wanted_count) in counts.items():
        print(f"{name}: {right} right of {found_count} found, and of {wanted_count} labelled")
