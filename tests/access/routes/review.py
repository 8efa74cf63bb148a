from cases.review.passages import BY_HAND
from graphs.proposals.models import Batch, Proposal, SecondReview
from graphs.terminals.models import PortCase
from portal.accounts.models import User

TABLE = """
review:queue                  -              GET=all
review:assign                 -              POST=regulator+admin
review:desk                   -              GET,POST=all
review:second                 -              GET,POST=all
review:disputes               -              GET,POST=all
review:document               document       GET,POST=all
review:passages               document       GET,POST=all
review:sections               document       GET=all
review:draw                   document       POST=reviewer
review:batch                  batch          GET,POST=all
review:batch_state            batch          GET=all
review:batch_accept           batch          POST=reviewer
review:batch_withdraw         batch          POST=reviewer
review:item                   proposal       GET=all
review:card                   card           GET=all
review:site_plan              port_case      GET=all
api:proposal-list             -              GET=all
api:proposal-assign           -              POST=regulator+admin
api:proposal-detail           proposal       GET=all
api:proposal-approve          proposal       POST=reviewer
api:proposal-correct          proposal       POST=reviewer
api:proposal-reject           proposal       POST=reviewer
api:proposal-reopen           proposal       POST=reviewer
api:proposal-undo             proposal       POST=reviewer
api:proposal-withdraw         proposal       POST=reviewer
api:proposal-remove           added_by_hand  POST=reviewer
api:secondreview-list         -              GET=all
api:secondreview-detail       second_review  GET=all
api:secondreview-approve      second_review  POST=reviewer
api:secondreview-correct      second_review  POST=reviewer
api:secondreview-reject       second_review  POST=reviewer
api:secondreview-undo         second_review  POST=reviewer
api:secondreview-adjudicate   second_review  POST=reviewer
api:review-document-detail    document       GET=all
api:review-document-add       document       POST=reviewer
api:review-document-complete  document       POST=reviewer
api:review-document-draw      document       POST=reviewer
api:review-document-reopen    document       POST=reviewer
api:batch-list                -              GET=all
api:batch-detail              batch          GET=all
api:batch-accept              batch          POST=reviewer
api:batch-withdraw            batch          POST=reviewer
"""


def card(world):
    return f"item-{world.proposal.pk}"


def _copy(world, **changes):
    item = Proposal.objects.get(pk=world.proposal.pk)
    item.pk = None
    vars(item).update(changes)
    item.save()
    return item


def added_by_hand(world):
    return _copy(world, added_by_id=world.regulator.pk, proposed_by=BY_HAND)


def second_review(world):
    first = User.objects.create(username="first", organisation=world.bureau, is_regulator=True)
    item = _copy(world, status="approved", decided_by_id=first.pk)
    return SecondReview.objects.create(proposal=item, first_by=first, first_status="approved", **item.ownership())


def batch(world):
    keys = [world.proposal.pk]
    drawn = {"drawn_by": world.regulator, "members": keys, "sample": keys, "limit": 0.1}
    return Batch.objects.create(document=world.document, **drawn, **world.document.ownership())


def port_case(world):
    return PortCase.objects.create(layout=world.terminal.layout, scenario={}, **world.terminal.ownership())
