"""Actions: saved prompts that a member runs with one key, on what they have typed or on the thread."""

from dataclasses import dataclass

from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from supportdesk.chat import limits, privacy
from supportdesk.chat.models import SavedPrompt
from tenants import audit
from tenants.errors import NotFound, Refused
from tenants.models import Membership
from tenants.scope import locked_tenant, tenant_scope

SAVED = audit.Action("workspace.action_saved", gettext_noop("Saved the action “%(subject)s”"))
REMOVED = audit.Action("workspace.action_removed", gettext_noop("Removed or reset the action “%(subject)s”"))


class NoSuchAction(NotFound):
    def __init__(self) -> None:
        super().__init__(_("That action no longer exists."))
        self.code = "unknown_action"


@dataclass(frozen=True)
class Prompt:
    id: str  # a built-in one's key, or a row's number
    name: str
    text: str
    is_rewrite: bool
    own: bool = False
    hidden: bool = False
    edited: bool = False  # a built-in one that the tenant has changed


BUILT_IN = {
    "summarise": (
        gettext_noop("Summarise"),
        gettext_noop(
            "Summarise the text below or, if there is none, this conversation: what the customer wants, what has been "
            "tried, and what was promised. Use at most five short bullet points."
        ),
        False,
    ),
    "draft": (
        gettext_noop("Draft a reply"),
        gettext_noop(
            "Draft a reply to the customer, in their language, to the text below or, if there is none, to the case in "
            "this conversation. Put any advice for me outside the draft."
        ),
        False,
    ),
    "shorter": (
        gettext_noop("Shorter"),
        gettext_noop(
            "Rewrite the text below or, if there is none, your last draft as a shorter draft for the customer. Keep "
            "every amount, date, link and order number exactly."
        ),
        True,
    ),
    "friendlier": (
        gettext_noop("Friendlier"),
        gettext_noop(
            "Rewrite the text below or, if there is none, your last draft as a warmer draft for the customer, "
            "promising nothing new. Keep every amount, date, link and order number exactly."
        ),
        True,
    ),
    "translate": (
        gettext_noop("Translate"),
        gettext_noop(
            "If the text below only names a language, translate your last draft into it. Otherwise translate that text "
            "or, if there is none, your last draft into the customer's language. Give it as a draft for the customer, "
            "and keep every amount, date, link and order number exactly."
        ),
        True,
    ),
    "wrap-up": (
        gettext_noop("Wrap-up note"),
        gettext_noop(
            "Write an internal wrap-up note for this case, with these lines: Issue, Done, Promised, Next step. "
            "Use this conversation and any text below, and invent nothing."
        ),
        True,
    ),
}


def _usual_wording(key: str) -> tuple[str, str]:
    name, text, _is_rewrite = BUILT_IN[key]
    return _(name), _(text)


def _of_row(row: SavedPrompt) -> Prompt:
    key = row.built_in or str(row.pk)
    name, text = (row.name, row.text) if row.text else _usual_wording(key)
    return Prompt(key, name, text, row.is_rewrite, row.member_id is not None, row.hidden, bool(row.built_in))


def of_tenant(tenant: int, member: Membership | None = None) -> list[Prompt]:
    """The built-in ones first, then the tenant's, then the member's own. Hidden ones are included."""
    prompts = {key: Prompt(key, _(name), _(text), is_rewrite) for key, (name, text, is_rewrite) in BUILT_IN.items()}
    with tenant_scope(tenant):
        rows = SavedPrompt.objects.filter(Q(member=None) | Q(member=member)).order_by("pk")
        prompts |= {each.id: each for each in sorted(map(_of_row, rows), key=lambda each: each.own)}
    return list(prompts.values())


def for_member(member: Membership) -> list[Prompt]:
    return [prompt for prompt in of_tenant(member.tenant_id, member) if not prompt.hidden]


def named(prompts: list[Prompt], prompt_id: str) -> Prompt:
    if found := next((prompt for prompt in prompts if prompt.id == prompt_id), None):
        return found
    raise NoSuchAction


def _row(tenant: int, owner: Membership | None, prompt_id: str | None) -> SavedPrompt:
    rows = SavedPrompt.objects.filter(member=owner)
    if prompt_id is None:
        if rows.count() >= limits.PROMPTS_PER_OWNER:
            message = _("The limit is %(most)d actions. Remove one first.") % {"most": limits.PROMPTS_PER_OWNER}
            raise Refused("too_many_actions", message)
        return SavedPrompt(tenant_id=tenant, member=owner)
    if prompt_id in BUILT_IN and not owner:
        return rows.filter(built_in=prompt_id).first() or SavedPrompt(tenant_id=tenant, built_in=prompt_id)
    if found := next((row for row in rows if str(row.pk) == prompt_id), None):
        return found
    raise NoSuchAction


def save(
    tenant: int,
    owner: Membership | None,
    prompt_id: str | None,
    name: str,
    text: str,
    is_rewrite: bool,
    hidden: bool = False,
) -> Prompt:
    """With no owner it is the tenant's. With no id it is new."""
    name, text = " ".join(name.split()), text.strip()
    if not (0 < len(name) <= limits.PROMPT_NAME_CHARACTERS and 0 < len(text) <= limits.PROMPT_CHARACTERS):
        message = _("An action needs a name of up to %(name)d characters, and a prompt of up to %(text)d.")
        raise Refused("invalid", message % {"name": limits.PROMPT_NAME_CHARACTERS, "text": limits.PROMPT_CHARACTERS})
    with locked_tenant(tenant):
        row = _row(tenant, owner, prompt_id)
        row.name = privacy.masked(tenant, name)[: limits.PROMPT_NAME_CHARACTERS]
        row.text, row.is_rewrite, row.hidden = privacy.masked(tenant, text), is_rewrite, hidden
        if row.built_in and (name, text) == _usual_wording(row.built_in):
            row.text = ""  # only hidden, say, so it stays in each member's own language
        row.save()
        if not owner:
            SAVED.record(tenant, row.name)
    return _of_row(row)


def remove(tenant: int, owner: Membership | None, prompt_id: str) -> None:
    """A built-in action goes back to its own wording."""
    with locked_tenant(tenant):
        if (row := _row(tenant, owner, prompt_id)).pk:
            row.delete()
            if not owner:
                REMOVED.record(tenant, row.name)
