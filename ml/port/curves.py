"""A resilience curve from a spreadsheet."""

from ml.tables import read_table
from portal.notices import InputError

COLUMNS = {"hour": ("hours", "t", "time", "小时", "时间"), "s": ("system function", "系统功能")}


def read_curve(data: bytes) -> tuple[list[float], list[float]]:
    """The hours in order, and S at each."""
    rows = read_table(data, COLUMNS, required=COLUMNS)
    if not any(character.isdigit() for character in rows[0]["hour"] + rows[0]["s"]):
        del rows[0]  # the units
    curve: dict[float, float] = {}
    for row in rows:
        hour = row.number("hour")
        if hour in curve:
            raise InputError("Row %(row)s repeats hour %(hour)s.", row=row.line, hour=row["hour"])
        curve[hour] = row.number("s")
    if len(curve) < 2:
        raise InputError("A curve needs at least two hours.")
    if min(curve) != 0:
        raise InputError("The curve must start at hour 0, just before the event: loss is measured against it.")
    if curve[0] < 1e-6:
        raise InputError("s must be above 0 at hour 0: loss is measured against it.")
    top = 100 if curve[0] > 10 else 1  # a percentage without its sign
    if wrong := [row for row in rows if not 0 <= row.number("s") <= top]:
        raise InputError(
            "Row %(row)s: s is %(value)s, but must be from 0 to %(top)s.",
            row=wrong[0].line,
            value=wrong[0]["s"],
            top=top,
        )
    hours = sorted(curve)
    return hours, [curve[hour] for hour in hours]
