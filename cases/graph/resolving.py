"""Following rulings and aliases from a name to the entity that it stands for."""

from collections import defaultdict

from cases.graph.naming import Identity
from graphs.knowledge.models import Name, Ruling


def shared_aliases(organisation_id: int, instead: tuple[int, dict[str, str]] = (0, {})) -> dict[str, str]:
    """Short names hold beyond the document that gives them, unless documents give one name different meanings.

    `instead` is a document, and the aliases that take the place of its stored ones.
    """
    meanings = defaultdict(set)
    given = Name.objects.filter(organisation=organisation_id).exclude(short_for="").exclude(document=instead[0])
    for short, full in (*given.values_list("key", "short_for").distinct(), *instead[1].items()):
        meanings[short].add(full)
    return {short: min(full) for short, full in meanings.items() if len(full) == 1}


class Resolver:
    """For one document. A ruling on it comes first, then a general ruling, its own aliases, and those of others."""

    def __init__(
        self, organisation_id: int, document_id: int, own: dict[Identity, Identity], shared: dict[str, str]
    ) -> None:
        rulings = Ruling.objects.filter(organisation=organisation_id)
        self._next = shared | {short.key: full.key for short, full in own.items()}
        self._next |= rulings.filter(document=None).values_list("key", "means")
        self._next |= rulings.filter(document=document_id).values_list("key", "means")

    def __call__(self, identity: Identity) -> Identity:
        trail, key = [], identity.key
        while key not in trail:
            trail.append(key)
            key = self._next.get(key, key)
        # Usually the last name means itself. Names that stand for one another all take the longest.
        return Identity.parse(max(trail[trail.index(key) :], key=lambda name: (len(name), name)))
