"""The rule extractor: what a narrative in Chinese or English says has happened."""

from ml.timeline.findings import Findings
from ml.timeline.reading.account import Account
from ml.timeline.reading.cargo import read_cargo, read_oversight
from ml.timeline.reading.events import read_events
from ml.timeline.reading.facilities import read_facilities, read_links
from ml.timeline.reading.losses import read_losses
from ml.timeline.reading.response import read_levels, read_units
from ml.timeline.reading.scene import read_scene
from ml.timeline.reading.subjects import Subjects
from ml.timeline.reading.weather import read_weather

VERSION = "timeline-rules-1"


def read_findings(text: str) -> Findings:
    account = Account(text)
    subjects = Subjects(account)
    facilities = list(read_facilities(account, subjects))
    found = Findings(
        events=read_events(account, subjects),
        facilities=facilities,
        links=list(read_links(account, subjects, facilities)),
        units=list(read_units(account, subjects)),
        cargo=list(read_cargo(account)),
        weather=list(read_weather(account)),
        management=[*read_oversight(account), *read_levels(account)],
        losses=list(read_losses(account)),
    )
    found.scene = list(read_scene(account, found))
    return found
