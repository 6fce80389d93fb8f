"""Every route of the URLconf, who may use it, and a tenant that has used every feature to try it on."""

import json
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple
from urllib.parse import quote

from django.apps import apps
from django.contrib.sessions.models import Session
from django.urls import get_resolver, reverse

from supportdesk.api.root import api
from supportdesk.chat import privacy, prompts, tickets
from supportdesk.chat.models import MaskedNumber, Review
from supportdesk.knowledge.articles import draft, write_article
from supportdesk.knowledge.instructions import set_instructions
from supportdesk.knowledge.models import InstructionsVersion
from supportdesk.pools import capacity, configuration
from supportdesk.pools.models import Pool, PooledSession
from tenants import invitations, members, passwords, teams, tokens
from tenants.entra.configuration import save_mapping, trust_directory
from tenants.entra.models import Kind, Mapping, TrustedDirectory
from tenants.models import ApiToken
from tenants.scope import tenant_scope
from tests.support.cast import rows
from tests.support.identity_provider import DIRECTORY
from tests.support.people import secret_in

PRIVATE = "zqprivatezq"  # in all that the agent wrote and did not share
PEOPLE = ("anonymous", "operator", "outsider", "colleague", "admin", "agent")
THROUGH, SIGN_IN = "gets through", "is sent to sign in"


def answers(*outcomes):
    return dict(zip(PEOPLE, outcomes, strict=True))


ANYONE = answers(*[THROUGH] * 6)
NOBODY = answers(*[404] * 6)
SIGNED_IN = ANYONE | {"anonymous": SIGN_IN}
MEMBERS = answers(SIGN_IN, 404, 404, THROUGH, THROUGH, THROUGH)
OWNER = answers(SIGN_IN, 404, 404, 404, 404, THROUGH)
ADMINS = answers(SIGN_IN, 404, 404, 403, THROUGH, 403)
OPERATORS = answers(SIGN_IN, THROUGH, SIGN_IN, SIGN_IN, SIGN_IN, SIGN_IN)


class Row(NamedTuple):
    who: dict
    things: tuple = ()  # the address's arguments after the tenant, by their names in `furnish`
    query: str = ""


def _each(names, who, *things):
    return dict.fromkeys(names.split(), Row(who, things))


# The tests post in this order, so whatever removes a thing comes after the rest that need it.
PAGES = {
    **_each("sign-in signed-out forgotten-password set_language script-catalog favicon", ANYONE),
    **_each("entra-start entra-callback entra-front-channel api:openapi-json", ANYONE),
    **_each("operator-sign-in operator-password", ANYONE),
    **_each("invitation", ANYONE, "invitation"),
    **_each("reset-password", ANYONE, "reset"),
    **_each("demo api:api-root", NOBODY),
    **_each("home account change-password entra-link entra-unlink", SIGNED_IN),
    **_each("entra-finish", ANYONE | {"anonymous": 403}),  # with no sign-in under way
    **_each("workspace tokens", MEMBERS),
    **_each("conversation", MEMBERS, "conversation"),  # an empty frame, which the API fills
    **_each("ticket", MEMBERS, "ticket"),
    **_each("token-revoke", OWNER, "token"),
    **_each("console pool-new pool-routes usage-export", ADMINS),
    "pool-size": Row(ADMINS, query="?head_count=100&users_per_session=80"),
    **_each("pool pool-live pool-retired pool-edit pool-apply pool-pause pool-resume pool-rotate", ADMINS, "pool"),
    **_each("pool-rebalance pool-doctor pool-report pool-planner pool-planner-result", ADMINS, "pool"),
    **_each("pool-busy-shift", ADMINS | {"admin": 404}, "pool"),  # outside the demo
    **_each("pool-session pool-drain pool-discard", ADMINS, "pool", "session"),
    **_each("pool-delete", ADMINS, "spare_pool"),
    **_each("articles article-new article-try instructions article-import", ADMINS),
    **_each("article-import-files article-import-finish article-retire", ADMINS),
    **_each("article-edit article-publish article-delete", ADMINS, "article"),
    **_each("instructions-restore", ADMINS, "instructions"),
    **_each("helpdesk reviews actions action-new", ADMINS),
    **_each("review", ADMINS, "review"),
    **_each("action-edit action-remove", ADMINS, "shared_action"),
    **_each("members member-new members-export members-import members-import-confirm members-invite", ADMINS),
    **_each("member member-invite member-withdraw member-deactivate member-reactivate", ADMINS, "newcomer"),
    **_each("member-revoke-tokens", ADMINS, "newcomer"),
    **_each("teams audit audit-export", ADMINS),
    **_each("team team-delete", ADMINS, "team"),
    **_each("entra-settings entra-require entra-allow-passwords entra-mapping-new", ADMINS),
    **_each("entra-mapping entra-mapping-remove", ADMINS, "mapping"),
    **_each("privacy retention add-masked-number", ADMINS),
    **_each("remove-masked-number", ADMINS, "number"),
    **_each("erase-member", ADMINS, "member"),
    **_each("sign-out operator-sign-out", ANYONE),
}
# A token stands for its own tenant, so the outsider's works there and finds nothing of Acme's.
ANY_MEMBER = answers(401, 401, THROUGH, THROUGH, THROUGH, THROUGH)
ITS_OWNER = answers(401, 401, 404, 404, 404, THROUGH)
ACTION = {"name": "Mine", "text": "Be kind."}
# Who, the thing that {id} names, and the body. Whatever removes a thing comes last.
CALLS = {
    "api:start_conversation": (ANY_MEMBER, None, {"title": "New"}),
    "api:list_conversations": (ANY_MEMBER, None, None),
    "api:list_colleagues": (ANY_MEMBER, None, None),
    "api:search_articles": (ANY_MEMBER, None, None),
    "api:list_actions": (ANY_MEMBER, None, None),
    "api:add_action": (ANY_MEMBER, None, ACTION),
    "api:change_action": (ITS_OWNER, "action", ACTION),
    "api:remove_action": (ITS_OWNER, "action", None),
    "api:get_turn": (ITS_OWNER, "turn", None),
    "api:stop_turn": (ITS_OWNER, "turn", None),
    "api:get_sources": (ITS_OWNER, "turn", None),
    "api:rate_turn": (ITS_OWNER, "turn", {"rating": "up", "reason": "Clear"}),
    "api:report_missing_article": (ITS_OWNER, "turn", None),
    "api:get_conversation": (ITS_OWNER, "conversation", None),
    "api:change_conversation": (ITS_OWNER, "conversation", {"archived": True, "title": "Old", "ticket": "7"}),
    "api:export_conversation": (ITS_OWNER, "conversation", None),
    "api:hand_conversation_over": (ITS_OWNER, "conversation", {"to": None, "note": "Yours"}),
    "api:ask": (ITS_OWNER, "conversation", {"client_id": "one", "text": "And then?"}),
    "api:delete_conversation": (ITS_OWNER, "conversation", None),
}


class Route(NamedTuple):
    name: str
    pattern: str


def routes(patterns=None, prefix="", namespace=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        pattern = prefix + str(each.pattern)
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, pattern, f"{each.namespace}:" if each.namespace else namespace)
        else:
            yield Route(namespace + (each.name or pattern), pattern)


@cache
def tenant_pages():
    return {route.name for route in routes() if route.pattern.startswith("t/")}


@cache
def operations():
    """{name: (method, path)} for each call of the API."""
    return {
        f"api:{described['summary'].lower().replace(' ', '_')}": (method.upper(), path)
        for path, methods in api.get_openapi_schema()["paths"].items()
        for method, described in methods.items()
    }


def address(name, things, slug="acme", **instead):
    row = PAGES[name]
    arguments = [instead.get(thing, getattr(things, thing)) for thing in row.things]
    return reverse(name, args=[slug, *arguments] if name in tenant_pages() else arguments) + row.query


def call(client, name, thing_id, body, headers, query=""):
    method, path = operations()[name]
    path, content = path.replace("{id}", quote(str(thing_id))), "" if body is None else json.dumps(body)
    return client.generic(method, f"{path}?{query}", content, "application/json", headers=headers)


def furnish(desk, member, pool):
    """Give the member's tenant one of everything, through the product's own functions. Returns their ids."""
    tenant, slug = member.tenant_id, member.tenant.slug
    team = teams.create_team(tenant, f"Returns at {slug}")
    newcomer = members.add_member(tenant, f"a.newcomer.with.a.long.name@{slug}.example", team=team)
    spare = Pool(tenant=member.tenant, name=f"Spare at {slug}", grant=pool.grant)
    number = MaskedNumber(tenant_id=tenant, label=f"{slug} loyalty number", prefix="LY", length=8)
    trust_directory(tenant, DIRECTORY, f"Staff of {slug}")
    directory = rows(TrustedDirectory, tenant=tenant).get()
    mapping = Mapping(tenant_id=tenant, directory=directory, kind=Kind.APP_ROLE, value=f"{slug}.agent", team=team)
    with tenant_scope(tenant):
        configuration.save_pool(spare)
        configuration.route_team(team, pool)
        capacity.set_cap(tenant, 100)
    privacy.add_number(number)
    privacy.set_retention(tenant, 365)
    save_mapping(mapping)
    tickets.set_url_pattern(tenant, f"https://{slug}.example/tickets/{{ticket}}")
    for text in (f"You answer for {slug}.", f"You answer briefly for {slug}."):
        set_instructions(tenant, text)
    article = write_article(tenant, draft(f"Refunds at {slug}", "A refund takes five working days."))
    tokens.create_token(member, "Helpdesk")
    token = rows(ApiToken, member=member).last()

    socket, calls = desk.socket(member), desk.api(member)
    turn = socket.ask(f"How long does a refund take? {PRIVATE}")
    shared = socket.ask(f"Does a refund at {slug} take five working days?", turn["conversation"])
    described = {"title": f"About {PRIVATE}", "ticket": PRIVATE}
    calls.patch(f"/conversations/{turn['conversation']}", json=described).raise_for_status()
    calls.put(f"/turns/{shared['id']}/rating", json={"rating": "down", "reason": "Too vague"}).raise_for_status()
    return SimpleNamespace(
        member=member.pk,
        newcomer=newcomer.pk,
        team=team.pk,
        pool=pool.pk,
        spare_pool=spare.pk,
        session=rows(PooledSession, pool=pool).first().pk,
        number=number.pk,
        mapping=mapping.pk,
        article=article.pk,
        instructions=rows(InstructionsVersion, tenant=tenant).first().pk,
        token=token.pk,
        conversation=turn["conversation"],
        turn=turn["id"],
        review=rows(Review, tenant=tenant).get().pk,
        action=prompts.save(tenant, member, None, PRIVATE, PRIVATE, False).id,
        shared_action=prompts.save(tenant, None, None, f"Escalate at {slug}", "Say what was tried.", False).id,
        ticket="1042",
        invitation=secret_in(invitations.invite(newcomer)),
        reset=passwords.reset_link(member.user).split("/")[-2],
    )


def stored():
    """Every row of every table, except browsers' sessions and the reports that a chore keeps adding up."""
    return {
        model._meta.label: list(rows(model).values())
        for model in apps.get_models()
        if model is not Session and model._meta.app_label not in ("reports", "contenttypes", "auth")
    }
