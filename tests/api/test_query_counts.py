import threading

import pytest
from django.db.backends.utils import CursorWrapper

from supportdesk.api.root import api

PLUMBING = ("BEGIN", "SAVEPOINT", "RELEASE", "SELECT clock_timestamp")
# On the request's own connection, with the token's look-up. The engine's are in tests/chat/test_work_done.py.
QUERIES = {
    "GET /conversations": 4,
    "GET /conversations/{id}": 3,
    "GET /conversations/{id}/export": 3,
    "GET /colleagues": 2,
    "GET /articles/search": 2,
    "GET /turns/{id}": 2,
    "GET /turns/{id}/sources": 2,
    "POST /turns/{id}/stop": 1,
    "POST /turns/{id}/review": 5,
    "PUT /turns/{id}/rating": 8,
    "PATCH /conversations/{id}": 6,
    "POST /conversations/{id}/hand-over": 13,
    "DELETE /conversations/{id}": 15,
    "POST /actions": 5,
    "GET /actions": 2,
    "PUT /actions/{id}": 5,
    "DELETE /actions/{id}": 3,
    "POST /conversations": 5,
    "POST /conversations/{id}/turns": 1,
}


@pytest.fixture
def queries(monkeypatch):
    made, execute = [], CursorWrapper.execute

    def counting(cursor, statement, *values):
        if threading.current_thread().name.startswith("page") and not statement.startswith(PLUMBING):
            made.append(statement)
        return execute(cursor, statement, *values)

    monkeypatch.setattr(CursorWrapper, "execute", counting)
    return made


def test_each_call_makes_a_fixed_number_of_queries(desk, cast, queries, no_follow_up_pause):
    ana, counts = desk.socket(cast.agent), {}
    turns = [ana.ask(f"Question {number}") for number in range(3)]
    thread = turns[0]["conversation"]
    turn = [ana.ask("And then?", thread) for _ in range(3)][-1]["id"]
    client = desk.api(cast.agent)

    def call(operation, id=None, **values):
        method, path = operation.split()
        queries.clear()
        response = client.request(method, path.format(id=id), **{"params" if method == "GET" else "json": values})
        assert response.is_success, operation
        counts[operation] = len(queries)
        return response

    call("GET /conversations", q="question then")
    call("GET /conversations/{id}", thread)
    call("GET /conversations/{id}/export", thread)
    call("GET /colleagues")
    call("GET /articles/search", q="refund")
    call("GET /turns/{id}", turn)
    call("GET /turns/{id}/sources", turn)
    call("POST /turns/{id}/stop", turn)
    call("POST /turns/{id}/review", turn)
    call("PUT /turns/{id}/rating", turn, rating="up")
    call("PATCH /conversations/{id}", thread, ticket="T-1")
    call("POST /conversations/{id}/hand-over", thread, to=cast.colleague.pk)
    call("DELETE /conversations/{id}", thread)
    action = call("POST /actions", name="Again", text="Say it again.").json()["id"]
    call("GET /actions")
    call("PUT /actions/{id}", action, name="Once more", text="Say it again.")
    call("DELETE /actions/{id}", action)
    started = call("POST /conversations", title="New").json()["id"]
    call("POST /conversations/{id}/turns", started, client_id="last", text="Hello")
    ana.ended("last")

    described = api.get_openapi_schema(path_prefix="")["paths"]
    assert counts.keys() == {f"{method.upper()} {path}" for path in described for method in described[path]}
    assert counts == QUERIES
