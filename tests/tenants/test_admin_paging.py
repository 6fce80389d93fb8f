from django.test import Client

from supportdesk.chat.models import Conversation
from tenants.bulk import insert_copies
from tests.support.cast import change


def test_a_long_list_is_counted_only_a_little_ahead_and_its_last_row_can_be_reached(cast):
    insert_copies(Conversation(tenant=cast.acme, member=cast.agent), title=["Old"] * 1010)
    change(cast.admin.user, is_staff=True, is_superuser=True)
    browser = Client()
    browser.force_login(cast.admin.user, "tenants.backends.PasswordBackend")

    def page(**query):
        return browser.get("/admin/chat/conversation/", query)

    assert "1000+ conversations" in page().text
    assert "1010 conversations" in page(p=40).text
    assert len(page(p=41).context["cl"].result_list) == 10
    assert len(page(all="").context["cl"].result_list) == 25
