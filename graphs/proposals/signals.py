"""How the rest of the product learns of review. Each is sent inside the transaction that makes the change."""

from django.dispatch import Signal

# With `actor` and three lists of proposals as they now are: `changed` (all whose status or content changed), and
# among them `approved` and `withdrawn` (an approval ended). One whose approved content was replaced is in all three.
# A reader that was away catches up by `Proposal.changed_at`.
decided = Signal()

# With `document`, which has new pending items.
added = Signal()
