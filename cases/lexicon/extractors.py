"""The extractor that an organisation uses. Torch is loaded only where a trained version is active."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ml.casrel.extractor import extract_all
from ml.extraction import rules
from ml.extraction.genre import Genre
from ml.extraction.triples import Triple
from ml.registry.models import ModelKind
from ml.registry.versions import active_version, local_weights

if TYPE_CHECKING:
    from ml.casrel.tagger import Tagger


class Extractor(NamedTuple):
    name: str = rules.VERSION
    tagger: "Tagger | None" = None

    def extract(self, texts: Sequence[str], genre: Genre | None = None) -> list[list[Triple]]:
        return extract_all(texts, [genre] * len(texts), self.tagger)


def active_extractor(organisation_id: int) -> Extractor:
    version = active_version(ModelKind.CASREL, organisation_id)
    tagger = _loaded(local_weights(version)) if version else None
    if version and tagger and tagger.description.sources:
        return Extractor(f"{version.name} + {rules.VERSION}", tagger)
    return Extractor()


@lru_cache(maxsize=2)
def _loaded(path: Path) -> "Tagger":
    from ml.casrel.files import load_tagger

    return load_tagger(path)
