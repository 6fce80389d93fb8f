from django.db import connection
from django.test.utils import CaptureQueriesContext

from supportdesk.chat import prompts
from tenants.models import Membership
from tests.support.cast import PASSWORD


def test_the_page_takes_no_more_queries_with_more_tenants_and_actions(client, cast):
    def queries():
        with CaptureQueriesContext(connection) as made:
            assert client.get("/t/acme/").status_code == 200
        return len(made)

    client.post("/sign-in/", {"username": cast.agent.email, "password": PASSWORD})
    before = queries()
    Membership.objects.create(tenant=cast.zeta, email="agent@zeta.example", user=cast.agent.user)
    for name in "abc":
        prompts.save(cast.acme.pk, cast.agent, None, name, name, is_rewrite=False)
    assert queries() == before
