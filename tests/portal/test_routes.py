"""Walks the URL table, so that a route added later is covered too."""

import re

import pytest
from django.urls import URLResolver, get_resolver

from cases.sample.services import sample_create
from portal.accounts.models import User

PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern).strip("^$")
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route


@pytest.fixture
def sample(worked, db):
    worked(sample_create)


@pytest.mark.parametrize("language", ["en", "zh-hans"])
def test_every_page_without_a_parameter_opens_for_someone_with_every_role(sample, pages_as, language):
    User.objects.filter(username="admin").update(is_operator=True, is_regulator=True)
    client = pages_as(User.objects.get(username="admin"))
    for route in routes():
        if not PARAMETER.search(route) and not re.fullmatch("admin/(autocomplete|.*/add)/", route):
            response = client.get(f"/{route}", headers={"Accept-Language": language}, follow=True)
            asks_for_more = route.startswith("api/") and response.status_code == 400
            assert response.status_code in (200, 405) or asks_for_more, route
