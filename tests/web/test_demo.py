import pytest

from supportdesk.operations.demo import seed
from tests.support.cast import add_member


@pytest.fixture
def ana(db, settings):
    settings.DEMO = True
    seed.seed("http://127.0.0.1:1/api/projects/demo", "support")
    return seed.seeded_members().get(email="ana@acme.example")


def test_the_front_door_offers_seeded_members_and_signs_one_in(client, ana):
    page = client.get("/", follow=True).text
    assert "ana@acme.example" in page
    assert "made up" in page
    assert client.post("/demo/", {"member": ana.pk}, follow=True).request["PATH_INFO"] == "/t/acme/"


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [("/t/acme/c/7/", "/t/acme/c/7/"), ("/t/globex/", "/t/acme/"), ("https://elsewhere.example/", "/t/acme/")],
)
def test_the_picker_returns_only_to_that_members_pages(client, ana, wanted, reached):
    assert client.post("/demo/", {"member": ana.pk, "next": wanted}).url == reached


def test_someone_added_later_is_neither_listed_nor_accepted(client, ana):
    real = add_member(ana.tenant, "real")
    assert real.email not in client.get("/demo/").text
    assert client.post("/demo/", {"member": real.pk}).status_code == 404
    assert "Password" in client.get("/sign-in/?password").text


@pytest.mark.parametrize(
    ("demo", "origin"),
    [
        (False, {}),
        (True, {"REMOTE_ADDR": "192.0.2.7"}),
        (True, {"HTTP_X_FORWARDED_FOR": "127.0.0.1"}),
        (True, {"HTTP_X_FORWARDED_HOST": "localhost"}),
        (True, {"HTTP_FORWARDED": "for=192.0.2.7"}),
        (True, {"HTTP_X_REAL_IP": "192.0.2.7"}),
    ],
)
def test_there_is_no_picker_outside_the_demo_or_from_another_machine(client, ana, settings, demo, origin):
    settings.DEMO = demo
    assert client.get("/demo/", **origin).status_code == 404
    assert client.post("/demo/", {"member": ana.pk}, **origin).status_code == 404
    assert "demo" not in client.get("/sign-in/", **origin).text
