from supportdesk.chat import tickets
from tenants.scope import tenant_scope
from tests.support.people import acme, signed_in


def test_a_helpdesks_address_may_be_typed_without_its_scheme(cast):
    signed_in(cast.admin.user).post(acme("helpdesk"), {"pattern": "desk.example/tickets/{ticket}"})
    with tenant_scope(cast.acme.pk):
        assert tickets.url_pattern(cast.acme.pk) == "https://desk.example/tickets/{ticket}"
