from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from graphs.ontology.relations import Concept
from ml.casrel.lexicon import LONGEST_WORD
from portal.accounts.models import Organisation
from portal.fields import term_choices


def concept_choices() -> list[tuple[str, Any]]:
    """A function, so that a new concept needs no migration."""
    return term_choices(Concept)


class Word(models.Model):
    """An admin's entry. It comes before the built-in words and those learnt from approved triples."""

    organisation = models.ForeignKey(Organisation, models.PROTECT, related_name="+")
    text = models.CharField(_("word"), max_length=LONGEST_WORD)
    concept = models.CharField(_("concept"), max_length=20, choices=concept_choices)
    is_used = models.BooleanField(
        _("in the lexicon"), default=True, help_text=_("Untick to keep out a word, even a built-in or learnt one.")
    )

    class Meta:
        verbose_name = _("word")
        verbose_name_plural = _("lexicon")
        ordering = ["text"]
        constraints = [models.UniqueConstraint(fields=["organisation", "text"], name="one_entry_a_word")]

    def __str__(self) -> str:
        return self.text
