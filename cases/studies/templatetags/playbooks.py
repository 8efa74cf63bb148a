"""Lets the terminal's and the forecast's pages show a playbook without knowing of studies."""

from typing import Any

from django import template

from cases.forecasts.models import Forecast
from cases.forecasts.stored import Stored
from cases.studies.models import Playbook
from cases.studies.playbooks import Offer, grid, offer, plays_of
from portal.accounts.models import User

register = template.Library()


def _playbook(user: User, terminal_id: int | None) -> Playbook | None:
    return Playbook.objects.for_user(user).with_terminal().filter(terminal=terminal_id).first()


@register.simple_tag
def terminal_playbook(user: User, terminal_id: int) -> dict[str, Any] | None:
    playbook = _playbook(user, terminal_id)
    return {"record": playbook, "grid": grid(plays_of(playbook))} if playbook else None


@register.simple_tag
def playbook_offer(user: User, forecast: Forecast) -> Offer | None:
    playbook = _playbook(user, forecast.terminal_id)
    return offer(playbook, Stored(forecast).scenario) if playbook else None
