"""The console's people pages and the operator's site, as a test uses them."""

import html
import re

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse

from tenants.models import AuditEntry, User
from tests.support.cast import rows


def signed_in(user):
    browser = Client()
    browser.force_login(user, "tenants.backends.PasswordBackend")
    return browser


def acme(name, *args):
    return reverse(name, args=["acme", *args])


def preview(browser, content):
    file = SimpleUploadedFile("members.csv", content.encode() if isinstance(content, str) else content)
    return browser.post(acme("members-import"), {"file": file})


def confirm(browser, previewed):
    return browser.post(acme("members-import-confirm"), {"signed": previewed.context["signed"]}, follow=True)


def words(response):
    return html.unescape(response.text)


def secret_in(text):
    return re.search(r"/invite/([\w-]{40,})/", text)[1]


def logged(*prefixes):
    return [entry for entry in rows(AuditEntry) if entry.action.startswith(prefixes)]


def new_operator():
    return signed_in(User.objects.create_superuser("operator"))


def admin_url(model, kind, *args):
    return reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_{kind}", args=args)


def act(operator, action, *chosen, **more):
    data = {"action": action, "_selected_action": [row.pk for row in chosen], **more}
    return operator.post(admin_url(type(chosen[0]), "changelist"), data, follow=True)
