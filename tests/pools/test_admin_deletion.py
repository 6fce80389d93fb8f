import pytest
from django.test import Client

from supportdesk.pools.models import PooledSession
from tests.support.cast import change


@pytest.mark.parametrize("model", ["assistant", "pool"])
def test_what_is_in_use_is_refused_without_reading_its_history(cast, model, django_assert_max_num_queries):
    session = PooledSession.objects.create(tenant=cast.acme, pool=cast.pool, assistant=cast.assistant, number=0)
    change(cast.admin.user, is_staff=True, is_superuser=True)
    browser, row = Client(), getattr(cast, model)
    browser.force_login(cast.admin.user, "tenants.backends.PasswordBackend")
    with django_assert_max_num_queries(8) as made:
        page = browser.get(f"/admin/pools/{model}/{row.pk}/delete/")
    assert str(session) in page.text
    assert not [each for each in made.captured_queries if "chat_turn" in each["sql"] or "usage" in each["sql"]]
    browser.post(f"/admin/pools/{model}/{row.pk}/delete/", {"post": "yes"})
    assert type(row)._base_manager.filter(pk=row.pk).exists()
