"""Invitations by email."""

import contextvars
import logging
import smtplib
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db import connection
from django.db.models import QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_noop

from tenants import invitations
from tenants.audit import Action
from tenants.errors import Refused
from tenants.models import Membership, Tenant

log = logging.getLogger(__name__)

PER_CONNECTION = 50  # mail servers limit the messages of one connection

NOT_EMAILED = Action("invitation.not_emailed", gettext_noop("Could not email the invitation of %(member)s"))


@contextmanager
def _mail_server() -> Iterator[BaseEmailBackend]:
    try:
        with mail.get_connection() as server:
            yield server
    except OSError as error:  # smtplib's errors are of this kind too
        log.warning("invitation not emailed: %s", type(error).__name__)
        raise Refused(
            "not_emailed", _("The mail server did not take the email. Hand the link over yourself.")
        ) from None


def _send(server: BaseEmailBackend, tenant: Tenant, email: str, link: str) -> None:
    values = {"tenant": " ".join(tenant.name.split()), "link": link, "days": invitations.LIFETIME.days}
    body = _(
        "You are invited to join %(tenant)s on Supportdesk. Open this link to accept:\n\n%(link)s\n\n"
        "It works once, within %(days)d days. If you did not expect it, ignore this email."
    )
    mail.send_mail(_("Join %(tenant)s on Supportdesk") % values, body % values, None, [email], connection=server)


def email_link(member: Membership, link: str) -> None:
    with _mail_server() as server:
        _send(server, member.tenant, member.email, link)


def start_emailing(tenant: Tenant, members: QuerySet[Membership]) -> int:
    """Invite them in the background. `members` must leave out whoever has just been invited, as `without_link` does.

    Each link is made just before it is sent, so after a failure or a restart the rest still show as not invited.
    """
    with _mail_server():  # so that the admin hears at once of a server that is down
        waiting = list(members.order_by("pk").values_list("pk", flat=True))
    as_this_admin = contextvars.copy_context().run
    threading.Thread(target=as_this_admin, args=[_email_all, tenant, members, waiting], daemon=True).start()
    return len(waiting)


def _email_all(tenant: Tenant, members: QuerySet[Membership], waiting: list[int]) -> None:
    try:
        for start in range(0, len(waiting), PER_CONNECTION):
            with _mail_server() as server:
                for pk in waiting[start : start + PER_CONNECTION]:
                    _email_one(server, tenant, members, pk)
    except Refused:
        pass  # already logged
    finally:
        connection.close()


def _email_one(server: BaseEmailBackend, tenant: Tenant, members: QuerySet[Membership], pk: int) -> None:
    for email, link in invitations.invite_all(tenant.pk, members.filter(pk=pk)):
        try:
            _send(server, tenant, email, link)
        except OSError as error:
            invitations.withdraw(Membership(pk=pk, tenant=tenant), NOT_EMAILED)
            if not isinstance(error, smtplib.SMTPRecipientsRefused):  # which says nothing of the others
                raise
