"""What the desk shows, one card at a time. The browser holds some in advance, so that the next is already there."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Q, QuerySet, prefetch_related_objects
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from cases.discussion.blind import blind_to, undoable_by
from cases.discussion.selectors import comment_counts, items_with_open_question
from cases.review.filters import QueueFilter
from cases.review.kinds.registry import KINDS
from cases.review.kinds.triples import excerpt
from cases.review.passages import BY_HAND, Passage, passages_of
from cases.review.rights import reviewable_among, reviewable_documents
from cases.review.second import adjudicators, own_side
from cases.review.selectors import (
    decidable_unseen,
    disputes_for,
    live_documents,
    most_doubtful,
    next_in_queue,
    sampled_in,
    second_reviews_for,
)
from graphs.proposals.content import is_stated_in
from graphs.proposals.models import Flag, Kind, Proposal, SecondReview, Status
from graphs.sources.models import Document
from portal.accounts.models import User

HAND = 20  # cards in one answer, by weight
SECOND_REVIEWS_IN_A_HAND = 2
_KEY = re.compile(r"(item|second|dispute|passage)-(\d{1,18})(?:-(\d{1,10}))?", re.ASCII)


@dataclass
class Card:
    key: str
    template: str
    summary: str
    state: str
    api: str  # the address that its actions are posted under
    page: str  # where it can be opened again
    document: Document
    may_decide: bool
    proposal: Proposal | None = None
    is_live: bool = False
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def flags(self) -> list[Flag]:
        return [Flag(flag) for flag in self.proposal.flags] if self.proposal else []

    @property
    def reasons(self) -> tuple[str, ...]:
        return KINDS[self.proposal.kind].reasons if self.proposal else ()


def ids_in(keys: Iterable[str], sort: str) -> set[int]:
    """The number that ends each key of one sort: an id or, for a passage, its start."""
    matches = filter(None, map(_KEY.fullmatch, keys))
    return {int(match[3] or match[2]) for match in matches if match[1] == sort}


def _about(proposal: Proposal, content: Any, sort: str, key: int, **own: Any) -> Card:
    kind = KINDS[proposal.kind]
    details = kind.details(proposal, content) | {"template": kind.template, "may_correct": bool(kind.correction)}
    return Card(
        key=f"{sort}-{key}",
        template=f"review/cards/{sort}.html",
        summary=kind.summary(content),
        document=proposal.document,
        proposal=proposal,
        details=details,
        **own,
    )


def item_cards(user: User, ids: list[int]) -> list[Card]:
    """In the order given, as many as make a hand."""
    found = Proposal.objects.filter(pk__in=ids).select_related("decided_by", "assigned_to", "added_by", "batch")
    proposals, weight = [], 0
    for proposal in sorted(found, key=lambda proposal: ids.index(proposal.pk)):
        if weight < HAND:
            proposals.append(proposal)
            weight += KINDS[proposal.kind].weight
    if not proposals:
        return []
    prefetch_related_objects(proposals, "document")  # each text once
    allowed, comments = reviewable_among(user, proposals), comment_counts(user, ids)
    documents = {proposal.document_id for proposal in proposals}
    live = set(live_documents().filter(document__in=documents).values_list("document", flat=True))
    asked = set(
        Proposal.objects.filter(pk__in=ids).filter(pk__in=items_with_open_question()).values_list("pk", flat=True)
    )
    twins, neighbours = _twins(user, proposals), _neighbours(user, proposals)

    cards = []
    for proposal in proposals:
        card = _about(
            proposal,
            proposal.content,
            "item",
            proposal.pk,
            state=proposal.status,
            api=reverse("api:proposal-detail", args=[proposal.pk]),
            page=proposal.get_absolute_url(),
            may_decide=proposal.pk in allowed,
            is_live=proposal.document_id in live,
        )
        card.details |= {
            "comments": comments.get(proposal.pk, 0),
            "is_asked": proposal.pk in asked,
            "twins": [key for key in twins[proposal.document_id, proposal.wording] if key != proposal.pk],
            "first_proposed": proposal.original
            and KINDS[proposal.kind].describe_change(proposal.content, proposal.original),
            "may_remove": (proposal.added_by_id, proposal.proposed_by, proposal.changed_at) == (user.pk, BY_HAND, None),
        }
        if proposal.kind == Kind.TRIPLE:
            others = [it for it in neighbours[proposal.document_id] if it != proposal]
            card.details["data"]["others"] = [it.content for it in others if is_stated_in(it.content, proposal.span)]
        cards.append(card)
    return cards


def _twins(user: User, proposals: list[Proposal]) -> dict[tuple[int, str], list[int]]:
    documents = {proposal.document_id for proposal in proposals}
    worded = Proposal.objects.filter(document__in=documents, wording__in={proposal.wording for proposal in proposals})
    same = decidable_unseen(worded).exclude(added_by=user).exclude(pk__in=sampled_in(documents))
    twins = defaultdict(list)
    for key, document, wording in same.values_list("pk", "document", "wording"):
        twins[document, wording].append(key)
    return twins


def _neighbours(user: User, proposals: list[Proposal]) -> dict[int, list[Proposal]]:
    """The triples of the same passages, whatever was decided, so that a reviewer sees what is missing."""
    near = Q(pk__in=[])
    for document, (start, end) in {(proposal.document_id, proposal.span) for proposal in proposals}:
        near |= Q(document=document, kind=Kind.TRIPLE, passage_start__lt=end, passage_end__gt=start)
    neighbours = defaultdict(list)
    found: Any = Proposal.objects.filter(near).annotate(is_hidden=Q(pk__in=blind_to(user)))
    for neighbour in found.only("document", "content", "original"):
        neighbour.content = neighbour.as_proposed if neighbour.is_hidden else neighbour.content
        neighbours[neighbour.document_id].append(neighbour)
    return neighbours


def queue_cards(filters: QueueFilter, held: Collection[str]) -> list[Card]:
    """Live incidents, then a few blind second reviews so that those never starve, then the rest."""
    user, skip, is_live = filters.user, ids_in(held, "item"), Q(pk__in=live_documents())
    live = most_doubtful(filters.proposals(is_live).exclude(pk__in=skip), HAND)
    if len(live) == HAND:
        return item_cards(user, live)
    rest = next_in_queue(filters.proposals(~is_live).exclude(pk__in=skip), HAND - len(live))
    seconds = [] if filters.has_changed() else second_cards(user, held, SECOND_REVIEWS_IN_A_HAND if rest else HAND)
    cards = item_cards(user, live + rest)
    return cards[: len(live)] + seconds + cards[len(live) :]


def _reviews(reviews: QuerySet[SecondReview], count: int) -> list[SecondReview]:
    chosen = reviews.select_related("proposal", "first_by", "decided_by")[:count]
    return list(chosen.prefetch_related("proposal__document"))


def second_cards(user: User, held: Collection[str], count: int = HAND, **only: int) -> list[Card]:
    """The item as it was proposed, and nothing of what has been said about it."""
    waiting = second_reviews_for(user).filter(**only).exclude(pk__in=ids_in(held, "second"))
    just_given = SecondReview.objects.filter(undoable_by(user), **only)
    return [
        _about(
            review.proposal,
            review.proposal.as_proposed,
            "second",
            review.pk,
            state=review.status,
            api=reverse("api:secondreview-detail", args=[review.pk]),
            page=review.proposal.get_absolute_url(),
            may_decide=True,
        )
        for review in _reviews(waiting, count) or (_reviews(just_given, 1) if only else [])
    ]


def dispute_cards(user: User, held: Collection[str], **only: int) -> list[Card]:
    cards = []
    for review in _reviews(disputes_for(user).filter(**only).exclude(pk__in=ids_in(held, "dispute")), HAND // 2):
        proposal, kind = review.proposal, KINDS[review.proposal.kind]
        card = _about(
            proposal,
            proposal.as_proposed,
            "dispute",
            review.pk,
            state=Status.PENDING,
            api=reverse("api:secondreview-detail", args=[review.pk]),
            page=reverse("review:disputes"),
            may_decide=user in adjudicators(review),
        )
        answers = [
            ("first", review.first_by, review.first_status, review.first_content, review.first_reason),
            ("second", review.decided_by, review.status, review.content, review.reason),
        ]
        card.details["may_correct"], card.details["own_side"] = False, own_side(user, review)
        card.details["answers"] = [
            {
                "side": side,
                "by": by,
                "status": Status(status),
                "reason": reason,
                "changes": content and kind.describe_change(proposal.as_proposed, content),
            }
            for side, by, status, content, reason in answers
        ]
        cards.append(card)
    return cards


def passage_cards(user: User, document: Document, passages: list[Passage]) -> list[Card]:
    allowed = reviewable_among(user, [triple for passage in passages for triple in passage.triples])
    hidden = set(blind_to(user).filter(proposal__document=document).values_list("proposal", flat=True))
    may_decide = reviewable_documents(user).filter(pk=document.pk).exists()

    def row(triple: Proposal) -> dict[str, Any]:
        is_hidden = triple.pk in hidden
        is_open = triple.status == Status.PENDING and triple.pk in allowed
        return {
            "id": triple.pk,
            "version": 0 if is_hidden else triple.version,
            "content": triple.as_proposed if is_hidden else triple.content,
            "state": "open" if is_open else "decided" if is_hidden else triple.status,
            "flags": [str(Flag(flag).label) for flag in triple.flags],
            "api": reverse("api:proposal-detail", args=[triple.pk]),
            "page": triple.get_absolute_url(),
        }

    return [
        Card(
            key=f"passage-{document.pk}-{passage.span.start}",
            template="review/cards/passage.html",
            summary=" ".join(passage.span.of(document.text)[:80].split()),
            state="complete" if passage.mark and allowed.isdisjoint(_pending(passage)) else Status.PENDING,
            api=reverse("api:review-document-detail", args=[document.pk]),
            page=f"{reverse('review:passages', args=[document.pk])}?start={passage.span.start}&end={passage.span.end}",
            document=document,
            may_decide=may_decide,
            details={
                "passage": passage,
                "data": excerpt(document.text, passage.span) | {"triples": list(map(row, passage.triples))},
            },
        )
        for passage in passages
    ]


def _pending(passage: Passage) -> list[int]:
    return [triple.pk for triple in passage.triples if triple.status == Status.PENDING]


def cards_of_item(user: User, proposal: Proposal) -> list[Card]:
    """Someone who may be asked for its second review gets that, and not the first decision."""
    return second_cards(user, (), proposal=proposal.pk) or item_cards(user, [proposal.pk])


def cards_by_key(user: User, key: str) -> list[Card]:
    """One card as it is now, or none if it is no longer asked of this user."""
    if not (match := _KEY.fullmatch(key)):
        raise Http404
    sort, number = match[1], int(match[2])
    if sort == "item":
        return cards_of_item(user, get_object_or_404(Proposal.objects.for_user(user), pk=number))
    if sort == "passage":
        document = get_object_or_404(Document.objects.for_user(user), pk=number)
        found = [it for it in passages_of(document) if it.span.start <= int(match[3] or 0) < it.span.end]
        return passage_cards(user, document, found)
    get_object_or_404(SecondReview.objects.for_user(user), pk=number)
    return second_cards(user, (), pk=number) if sort == "second" else dispute_cards(user, (), pk=number)
