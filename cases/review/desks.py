"""The pages on which cards are decided. GET gives the page; POST, with the keys that it holds, gives more cards."""

from collections.abc import Callable, Collection
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_http_methods, require_safe

from cases.review import cards
from cases.review.batches import batch_progress
from cases.review.filters import DocumentFilter, ItemFilter, QueueFilter
from cases.review.kinds.triples import vocabulary
from cases.review.passages import passages_of
from cases.review.rights import reviewable_documents
from cases.review.selectors import disputes_for, most_doubtful, second_reviews_for, status_counts
from graphs.proposals.models import Batch, Proposal, Status
from graphs.sources.models import Document
from graphs.spans import Span
from portal.accounts.models import User
from portal.accounts.scope import SignedInRequest

desk_view = require_http_methods(["GET", "HEAD", "POST"])
MOST_HELD = 10_000


def _desk(
    request: SignedInRequest,
    template: str,
    deal: Callable[[Collection[str]], list[cards.Card]],
    context: Callable[[], dict[str, Any]],
) -> HttpResponse:
    if request.method != "POST":
        return render(request, template, {"cards": deal(()), "vocabulary": vocabulary()} | context())
    held = request.POST.get("held", "").split()[-MOST_HELD:]
    # A colleague on the same queue may have decided what the browser has not shown yet.
    ahead = Proposal.objects.for_user(request.user).filter(pk__in=cards.ids_in(held, "item"))
    gone = ahead.exclude(status=Status.PENDING).values_list("pk", flat=True)
    return render(request, "review/hand.html", {"cards": deal(held), "gone": gone})


def _document(request: SignedInRequest, pk: int) -> Document:
    return get_object_or_404(Document.objects.for_user(request.user), pk=pk)


def document_context(user: User, document: Document, tab: str) -> dict[str, Any]:
    counts = status_counts(user, document)
    return {"document": document, "incident": document.incidents.first(), "counts": counts, "tab": tab}


@desk_view
def queue_desk(request: SignedInRequest) -> HttpResponse:
    filters = QueueFilter(request.user, request.GET)

    def context() -> dict[str, Any]:
        seconds = 0 if filters.has_changed() else second_reviews_for(request.user).count()
        return {"left": filters.proposals().count() + seconds, "filters": filters}

    return _desk(request, "review/queue_desk.html", lambda held: cards.queue_cards(filters, held), context)


@desk_view
def second_reviews(request: SignedInRequest) -> HttpResponse:
    user = request.user
    return _desk(
        request,
        "review/second_reviews.html",
        lambda held: cards.second_cards(user, held),
        lambda: {"left": second_reviews_for(user).count()},
    )


@desk_view
def disputes(request: SignedInRequest) -> HttpResponse:
    user = request.user
    return _desk(
        request,
        "review/disputes.html",
        lambda held: cards.dispute_cards(user, held),
        lambda: {"left": disputes_for(user).count()},
    )


@desk_view
def document(request: SignedInRequest, pk: int) -> HttpResponse:
    source, filters = _document(request, pk), DocumentFilter(request.user, request.GET)
    proposals = filters.proposals(source)
    status = filters.value("status") or Status.PENDING

    def deal(held: Collection[str]) -> list[cards.Card]:
        rest = proposals.exclude(pk__in=cards.ids_in(held, "item"))
        return cards.item_cards(request.user, most_doubtful(rest, cards.HAND))

    def context() -> dict[str, Any]:
        left = proposals.count() if status == Status.PENDING else None
        return document_context(request.user, source, status) | {"filters": filters, "left": left}

    return _desk(request, "review/document.html", deal, context)


@desk_view
def passages(request: SignedInRequest, pk: int) -> HttpResponse:
    source = _document(request, pk)
    section = ItemFilter(request.user, request.GET).section or Span(0, len(source.text))
    every = [passage for passage in passages_of(source) if passage.span.overlaps(section)]
    wants_complete = "complete" in request.GET
    chosen = [it for it in every if it.is_done == wants_complete] if len(every) > 1 else every

    def deal(held: Collection[str]) -> list[cards.Card]:
        starts = cards.ids_in(held, "passage")
        rest = [passage for passage in chosen if passage.span.start not in starts]
        return cards.passage_cards(request.user, source, rest[: cards.HAND])

    def context() -> dict[str, Any]:
        done = sum(passage.is_done for passage in every)
        counts = {"done": done, "total": len(every), "left": None if wants_complete else len(every) - done}
        return document_context(request.user, source, "passages") | counts

    return _desk(request, "review/passages.html", deal, context)


@desk_view
def batch(request: SignedInRequest, pk: int) -> HttpResponse:
    drawn = get_object_or_404(Batch.objects.for_user(request.user).select_related("document", "drawn_by"), pk=pk)
    waiting = Proposal.objects.filter(pk__in=drawn.sample, status=Status.PENDING)

    def deal(held: Collection[str]) -> list[cards.Card]:
        hand = cards.item_cards(
            request.user, most_doubtful(waiting.exclude(pk__in=cards.ids_in(held, "item")), cards.HAND)
        )
        for card in hand:
            card.details["twins"] = []  # each item of a sample is seen
        return hand

    def context() -> dict[str, Any]:
        about = document_context(request.user, drawn.document, "sections")
        return about | batch_context(request, drawn) | {"left": waiting.count()}

    return _desk(request, "review/batch.html", deal, context)


def batch_context(request: SignedInRequest, drawn: Batch) -> dict[str, Any]:
    return {
        "batch": drawn,
        "progress": batch_progress(drawn),
        "standing": Proposal.objects.filter(document=drawn.document_id, batch=drawn).count(),
        "may_decide": reviewable_documents(request.user).filter(pk=drawn.document_id).exists(),
    }


@require_safe
def item(request: SignedInRequest, pk: int) -> HttpResponse:
    proposal = get_object_or_404(Proposal.objects.for_user(request.user), pk=pk)
    return _desk(
        request,
        "review/single.html",
        lambda held: cards.cards_of_item(request.user, proposal),
        lambda: {"document": proposal.document, "incident": proposal.document.incidents.first(), "is_single": True},
    )


@require_safe
def card(request: SignedInRequest, key: str) -> HttpResponse:
    return render(request, "review/hand.html", {"cards": cards.cards_by_key(request.user, key)})
