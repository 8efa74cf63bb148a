from typing import Any

from django import template

from cases.discussion.models import Comment
from cases.incidents.life import REASON_MAX_LENGTH, Move, moves_open_to, needs_reason, obstacles_to_approval
from cases.incidents.models import AWAITING_APPROVAL, Incident
from portal.accounts.models import User

register = template.Library()


@register.simple_tag
def standing(incident: Incident, user: User) -> dict[str, Any]:
    """What the bar above each of an incident's pages shows."""
    comments = Comment.objects.for_user(user).about(incident)
    return {
        "moves": moves_open_to(user, incident),
        "closing_needs_reason": needs_reason(incident, Move.CLOSE),
        "reason_length": REASON_MAX_LENGTH,
        "obstacles": obstacles_to_approval(incident) if incident.state in AWAITING_APPROVAL else [],
        "comments": comments.count(),
        "is_returned": comments.open_questions().exists(),
    }
