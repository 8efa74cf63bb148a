from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class LexiconConfig(AppConfig):
    name = "cases.lexicon"
    verbose_name = _("Lexicon")
