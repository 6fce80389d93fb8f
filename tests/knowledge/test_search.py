import random

import bm25s
import numpy as np
import pytest

from supportdesk.knowledge.index import Index, worth_sending
from supportdesk.knowledge.query import query_for
from supportdesk.knowledge.segment import TITLE_WEIGHT, build
from supportdesk.knowledge.words import terms_of
from supportdesk.operations.demo.library import seed_library, suggested_questions
from tests.support.cast import add_tenant, change

REFUND = "How long does a refund take?"
SMALL_TALK = "Customer: Hi there, hope you are well!\nMarta: Good morning, let me look into that for you.\n"
CHAT = (
    f"{SMALL_TALK * 3}Customer: We were camping in the Pyrenees with my sister Joanna and on the second night a pole "
    f"snapped. I only bought the tent in March, order 88213. Surely the warranty covers it?\n{SMALL_TALK * 300}"
    "Sent from my phone. joanna@example.com"
)


@pytest.fixture
def demo(cast):
    change(cast.acme, is_demo=True)
    seed_library(cast.acme)


def test_questions_find_their_article_or_none(demo, brief):
    expected = {
        (REFUND,): "Refunds",
        ("REFUNDED yet??",): "Refunds",
        ("envio a canarias",): "Envíos a Canarias, Baleares, Ceuta y Melilla",
        ("¿Hacéis una devolución en las tiendas?",): "Devoluciones y reembolsos en tienda",
        (CHAT,): "Warranty",
        ("Why?", REFUND): "Refunds",
        ("And in Portugal?", REFUND): "Refunds",
        ("And by gift card?", REFUND): "Refunds",
        ("Is that so?", REFUND, "Why?"): "Refunds",
        ("Stove recall", REFUND): "Product safety and recalls",
        ("Do we sponsor expeditions?", REFUND): None,
        ("What is the capital of France?",): None,
        ("Can a customer bring a dog to the warehouse?",): None,
        ("¿Cuál es la receta de la paella?",): None,
        ("?!",): None,
    }
    assert {asked: next((each.title for each in brief(*asked).sources), None) for asked in expected} == expected


def test_the_demo_tenants_answer_their_suggested_questions_with_their_own_policies(cast, demo, brief):
    globex, _ = add_tenant("globex", cast.assistant)
    assert suggested_questions(globex) == []
    change(globex, is_demo=True)
    seed_library(globex)
    found = {
        tenant.slug: [brief(question, tenant=tenant).sources[0].title for question in suggested_questions(tenant)]
        for tenant in (cast.acme, globex)
    }
    assert found == {
        "acme": [
            "Refunds",
            "Warranty",
            "Late, lost or missing parcels",
            "Envíos a Canarias, Baleares, Ceuta y Melilla",
        ],
        "globex": [
            "Refunds and account credit",
            "Cancelling a contract",
            "Outages and compensation",
            "Portabilidad del número",
        ],
    }
    assert "working days" in brief(REFUND).sources[0].text
    assert "calendar days" in brief(REFUND, tenant=globex).sources[0].text


def filler(count):
    rng, words = random.Random(1), [f"word{number}" for number in range(500)] + ["parcel"] * 20 + ["dog"]
    return [(number, number, "Filler", " ".join(rng.choices(words, k=30))) for number in range(1, count)]


def index_of(rows):
    segment = build(rows)
    return Index("", [segment], segment.passages)


@pytest.mark.parametrize("size", [15, 10_000])
def test_what_fits_does_not_depend_on_the_size_of_the_library(size):
    index = index_of([*filler(size), (size, size, "Lost parcels", "We replace a parcel that is lost.")])
    assert worth_sending(index.search(query_for("Mrs Kowalski lost her parcel")))[0] == size
    assert worth_sending(index.search(query_for("Which vaccines suit a dog?"))) == []


def test_scores_are_those_of_bm25s():
    rows, model = filler(50), bm25s.BM25()
    model.index([terms_of(f"{title} " * TITLE_WEIGHT + text) for _, _, title, text in rows], show_progress=False)
    expected = model.get_scores(terms_of("parcel word7"))
    hits = index_of(rows).search(query_for("parcel word7"))
    assert [hit.score for hit in hits] == pytest.approx(np.sort(expected[expected > 0])[::-1].tolist(), rel=1e-4)
