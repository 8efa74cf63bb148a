import pytest

from cases.incidents.services import incident_file
from portal.accounts.models import User


@pytest.fixture
def incident(operator, worked):
    """With two triples to review."""
    return worked(
        lambda: incident_file(actor=operator, title="台风来袭", narrative="台风“海燕”在湛江登陆，造成3人死亡。")
    )


@pytest.fixture
def second_regulator(bureau):
    return User.objects.create(username="second", organisation=bureau, is_regulator=True)


@pytest.fixture
def colleague(company):
    """Holds both roles, in the organisation that files."""
    return User.objects.create(username="colleague", organisation=company, is_operator=True, is_regulator=True)
