from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.template.response import TemplateResponse

from supportdesk.pools.admin_base import ChangeAdmin
from tenants.errors import Refused


@contextmanager
def refusals_shown() -> Iterator[None]:
    """`ChangeAdmin` shows a ValidationError on the form, or undoes the whole action and says why."""
    try:
        yield
    except Refused as refusal:
        raise ValidationError(refusal.message) from None


class PeopleAdmin(ChangeAdmin):
    def own_page(self, request: HttpRequest, name: str, title: str, **context: Any) -> TemplateResponse:
        shared = {**self.admin_site.each_context(request), "opts": self.opts, "title": title}
        return TemplateResponse(request, f"admin/people/{name}.html", shared | context)

    def show_links(self, request: HttpRequest, title: str, text: str, links: list[tuple[str, str]]) -> TemplateResponse:
        """On a page of their own, because a message would put the secrets in a cookie."""
        return self.own_page(request, "links", title, text=text, links=links)

    def ask_first(self, request: HttpRequest, title: str, lines: list[str]) -> TemplateResponse | None:
        """The question to answer an action with, or None once the operator has agreed."""
        if "agreed" in request.POST:
            return None
        carried = [(name, value) for name, values in request.POST.lists() for value in values]
        return self.own_page(request, "confirm", title, lines=lines, carried=carried)
