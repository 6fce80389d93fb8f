"""`doctor` in the operator's site. `pools.admin` lies below `operations`, so its parts are added from here."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from supportdesk.operations import doctor
from supportdesk.pools.models import Assistant, Checkup, Grant, Pool
from tenants.admin_base import ReadOnlyAdmin

PATH_FROM_GRANT = {Assistant: "assistant", Grant: "pk", Pool: "pools"}


@admin.action(description="Run doctor", permissions=["change"])
def run_doctor(page: admin.ModelAdmin[Any], request: HttpRequest, chosen: QuerySet[Any]) -> None:
    grants = Grant.objects.filter(**{f"{PATH_FROM_GRANT[chosen.model]}__in": chosen}).distinct()
    started = sum(doctor.start_examining(grant) for grant in list(grants))
    page.message_user(request, f"Tests started: {started}, one for each grant. The results appear under Checkups.")


class CheckupAdmin(ReadOnlyAdmin):
    fields = ["grant", "tenant", "passed", "made_at", "findings"]
    list_display = ["grant", "tenant", "passed", "made_at"]
    list_select_related = ["grant__assistant", "tenant"]
    list_filter = ["tenant", "passed"]

    def findings(self, checkup: Checkup) -> str:
        rows = ((check.verdict, check.title, check.answer, check.fix) for check in doctor.checks_of(checkup))
        row = '<tr><th scope="row">{}</th><td>{} <code class="quiet">{}</code><div>{}</div></td></tr>'
        return format_html("<table>{}</table>", format_html_join("", row, rows))


def register() -> None:
    if not admin.site.is_registered(Checkup):
        admin.site.register(Checkup, CheckupAdmin)
    for page in map(admin.site.get_model_admin, PATH_FROM_GRANT):
        if run_doctor not in (actions := page.actions or []):
            page.actions = [*actions, run_doctor]
