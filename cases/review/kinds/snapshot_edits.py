"""A regulator's changes to one hour's values and damage regions."""

from collections.abc import Iterator, Sequence
from typing import Any

import shapely
from pydantic import ValidationError
from rest_framework import serializers

from cases.review.kinds.snapshot_event import facility_areas, layout_of, other_hours
from cases.timeline.models import Picture
from graphs.proposals.models import Proposal
from graphs.proposals.snapshots import Evidence, Key, SnapshotContent, Support
from ml.port.layouts.layout import Layout
from ml.port.snapshots import FacilityState, Reading, Snapshot, values_of, with_values
from portal.accounts.models import User
from portal.notices import InputError, Notice

MOST_CHANGES = 2000
MOST_CORNERS = 200
MOST_DRAWN = 200
SHOWN_BY_A_REGION = ("status", "damage_ratio", "damaged_area_m2")


class ValueChangeSerializer(serializers.Serializer[Any]):
    key = serializers.ListField(
        child=serializers.CharField(allow_blank=True, max_length=200, trim_whitespace=False),
        min_length=3,
        max_length=3,
        help_text='Group, id and attribute, such as ["facilities", "A1", "damage_ratio"].',
    )
    value = serializers.JSONField(allow_null=True, help_text="Null makes it unknown.")
    basis = serializers.ChoiceField(["observed", "inferred"])

    def validate_value(self, value: Any) -> Any:
        return serializers.CharField(max_length=200).run_validation(value) if isinstance(value, str) else value


class OutlineSerializer(serializers.Serializer[Any]):
    outline = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField(min_value=0, max_value=1), min_length=2, max_length=2),
        min_length=3,
        max_length=MOST_CORNERS,
    )


class RegionChangeSerializer(OutlineSerializer):
    number = serializers.IntegerField(min_value=0, help_text="Among the distinct regions of `support`, in order.")


class NewRegionSerializer(OutlineSerializer):
    document = serializers.IntegerField(help_text="A picture or video that the snapshot cites.")
    second = serializers.FloatField(default=None, allow_null=True, help_text="Of the video's frame, as cited.")
    facility = serializers.CharField(max_length=200)


class SnapshotChangesSerializer(serializers.Serializer[Any]):
    values = serializers.ListField(child=ValueChangeSerializer(), default=list, max_length=MOST_CHANGES)
    regions = serializers.ListField(child=RegionChangeSerializer(), default=list, max_length=MOST_CHANGES)
    drawn = serializers.ListField(child=NewRegionSerializer(), default=list, max_length=MOST_DRAWN)


def all_evidence(content: SnapshotContent) -> Iterator[tuple[Key, Evidence]]:
    for support in content.support:
        for evidence in support.evidence:
            yield support.key, evidence


def regions_of(content: SnapshotContent) -> list[tuple[str, Evidence]]:
    """Each outline once, with its facility's id, although several values may rest on it."""
    regions: list[tuple[str, Evidence]] = []
    for key, evidence in all_evidence(content):
        if evidence.region and (key.id, evidence) not in regions:
            regions.append((key.id, evidence))
    return regions


def correct(
    proposal: Proposal,
    actor: User,
    *,
    values: Sequence[Any] = (),
    regions: Sequence[Any] = (),
    drawn: Sequence[Any] = (),
) -> Any:
    """A new outline changes the area and the ratio that rest on it, unless `values` sets those too."""
    content = SnapshotContent.model_validate(proposal.as_proposed)
    before, layout = Snapshot.model_validate(content.snapshot), layout_of(content)
    readings, outlines = values_of(before), regions_of(content)
    if any(change["number"] >= len(outlines) for change in regions):
        raise InputError("This snapshot has no such region.")
    areas = facility_areas(layout) if regions or drawn else {}
    added = [(each["facility"], _new_region(content, each, actor)) for each in drawn]
    for change in regions:
        facility, region = outlines[change["number"]]
        readings |= _redraw(content, facility, region, change["outline"], actor, areas.get(facility))
    for facility, region in added:
        for key, reading in _measures(facility, region.area_m2, areas.get(facility)).items():
            readings[key] = reading
            _note_change(content, key, reading, actor)
    measured = dict(readings)
    for change in values:
        key, value = Key(*change["key"]), change["value"]
        if value is None:
            readings.pop(key, None)
        else:
            readings[key] = Reading(value=value, basis=change["basis"])

    after = _checked(before, readings, layout, other_hours(proposal, content))
    if values_of(after) == values_of(before) and not (regions or drawn):
        return proposal.as_proposed
    new = values_of(after)
    for key in {Key(*change["key"]) for change in values}:
        if key not in new or key not in measured or not _is_close(new[key].value, measured[key].value):
            _note_change(content, key, new.get(key), actor)
    for facility, region in added:
        _cite(content, region, [key for name in SHOWN_BY_A_REGION if (key := Key("facilities", facility, name)) in new])
    content.snapshot = after.model_dump(mode="json", exclude_defaults=True)
    return content.model_dump(mode="json")


def _is_close(one: Any, other: Any) -> bool:
    """As far as the page's rounding can tell."""
    return (
        abs(one - other) <= 1e-3 * abs(other) if isinstance(other, float) and isinstance(one, float) else one == other
    )


def _redraw(
    content: SnapshotContent, facility: str, old: Evidence, outline: Any, actor: User, facility_m2: float | None
) -> dict[Key, Reading[Any]]:
    share, was = _share_inside(outline), shapely.Polygon(corners(old)).area
    area = old.area_m2 * share / was if old.area_m2 and was else None
    new = old.model_copy(update={"region": list(map(tuple, outline)), "area_m2": area, "by": actor.username})
    measures = _measures(facility, area, facility_m2)
    readings: dict[Key, Reading[Any]] = {}
    for support in content.support:
        if support.key.id == facility and old in support.evidence:
            support.evidence = [new if evidence == old else evidence for evidence in support.evidence]
            if support.key in measures:
                readings[support.key] = measures[support.key]
    return readings


def _share_inside(outline: Any) -> float:
    shape = shapely.Polygon(outline)
    if not (shape.is_valid and shape.area):
        raise InputError("The outline of a region must not cross itself.")
    return float(shape.area)


def _measures(facility: str, area: float | None, facility_m2: float | None) -> dict[Key, Reading[Any]]:
    values = {"damaged_area_m2": area, "damage_ratio": area and facility_m2 and min(area / facility_m2, 1.0)}
    return {Key("facilities", facility, name): Reading(value=it, basis="observed") for name, it in values.items() if it}


def ground_m2(document_id: int) -> float | None:
    """What a whole picture covers, if it has a scale."""
    picture = Picture.objects.filter(document=document_id).first()
    return picture.ground_m2 if picture else None


def _new_region(content: SnapshotContent, drawn: dict[str, Any], actor: User) -> Evidence:
    frames = {(it.document, it.second): it for _key, it in all_evidence(content) if it.picture}
    if not (frame := frames.get((drawn["document"], drawn.get("second")))):
        raise InputError("This snapshot does not rest on that picture.")
    share, ground = _share_inside(drawn["outline"]), ground_m2(frame.document)
    outline = list(map(tuple, drawn["outline"]))
    return frame.model_copy(update={"region": outline, "area_m2": ground and ground * share, "by": actor.username})


def _cite(content: SnapshotContent, region: Evidence, keys: list[Key]) -> None:
    if not keys:
        raise InputError("The picture has no scale. Give the outlined facility a status or a damage ratio.")
    supports = {support.key: support for support in content.support}
    for key in keys:
        supports.setdefault(key, Support(key=key)).evidence.append(region)
    content.support = list(supports.values())


def corners(evidence: Evidence) -> list[tuple[float, float]]:
    """Two points are the opposite corners of a box."""
    if len(evidence.region) > 2:
        return evidence.region
    (left, top), (right, bottom) = evidence.region[0], evidence.region[-1]
    return [(left, top), (right, top), (right, bottom), (left, bottom)]


def _checked(
    before: Snapshot, readings: dict[Key, Reading[Any]], layout: Layout | None, others: list[Snapshot]
) -> Snapshot:
    on_site = [FacilityState(id=it.id, name=it.name, kind=it.kind) for it in layout.facilities] if layout else []
    like = [Snapshot(hour=0, facilities=on_site), *others, before]
    try:
        after = with_values(before.hour, readings, like)
    except ValidationError as error:
        problem = error.errors()[0]
        field = ".".join(str(part) for part in problem["loc"] if isinstance(part, str) and part != "value")
        raise InputError("%(field)s is not valid: %(cause)s", field=field, cause=problem["msg"]) from None
    except (AttributeError, TypeError):  # a key that leads into the middle of the snapshot's structure
        raise InputError("A snapshot has no such value.") from None
    known = {state.id for hour in like for state in hour.facilities}
    for state in after.facilities:
        if state.id not in known:
            raise InputError("The layout has no facility “%(id)s”.", id=state.id)
    return after


def _note_change(content: SnapshotContent, key: Key, reading: Reading[Any] | None, actor: User) -> None:
    """The old evidence does not speak for the new value. A rival's does, if its value was chosen."""
    rivals = [rival for support in content.support if support.key == key for rival in support.rivals]
    content.support = [support for support in content.support if support.key != key]
    if reading:
        evidence = [it for rival in rivals if _is_close(reading.value, rival.value) for it in rival.evidence]
        reasoning = Notice.of("Set by %(name)s in review.", name=actor.username)
        content.support.append(Support(key=key, evidence=evidence, reasoning=reasoning))
