"""`doctor` in the operator's site. `pools.admin` lies below `operations`, so the action is added from here."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from supportdesk.operations import doctor
from supportdesk.pools.models import Assistant, Grant, Pool

PATH_FROM_GRANT = {Assistant: "assistant", Grant: "pk", Pool: "pools"}


@admin.action(description="Run doctor", permissions=["change"])
def run_doctor(page: admin.ModelAdmin[Any], request: HttpRequest, chosen: QuerySet[Any]) -> None:
    grants = Grant.objects.filter(**{f"{PATH_FROM_GRANT[chosen.model]}__in": chosen}).distinct()
    started = sum(doctor.start_examining(grant) for grant in list(grants))
    page.message_user(request, f"Tests started: {started}, one for each grant. The results appear under Checkups.")


def register() -> None:
    for page in map(admin.site.get_model_admin, PATH_FROM_GRANT):
        if run_doctor not in (actions := page.actions or []):
            page.actions = [*actions, run_doctor]
