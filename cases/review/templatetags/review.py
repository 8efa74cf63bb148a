import math

from django import template

register = template.Library()


@register.filter
def percent_up(share: float) -> str:
    """Rounded up, since it is an upper bound."""
    return f"{math.ceil(round(share * 1000, 6)) / 10:g}"
