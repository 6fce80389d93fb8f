from datetime import date, timedelta

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe
from django_stubs_ext import StrOrPromise

from supportdesk.pools.models import Pool
from supportdesk.pools.reports import billing
from supportdesk.web.doorway import TenantRequest, admin_page
from tenants import spreadsheet
from tenants.scope import database_time


def _day(label: StrOrPromise) -> forms.DateField:
    return forms.DateField(
        label=label, input_formats=["%Y-%m-%d"], widget=forms.DateInput({"type": "date"}, "%Y-%m-%d")
    )


class ExportForm(forms.Form):
    first = _day(_("First day"))
    last = _day(_("Last day"))

    def __init__(self, data: QueryDict | None, today: date) -> None:
        super().__init__(data, initial={"first": today.replace(day=1), "last": today})
        self.today = today
        self.pools = Pool.objects.select_related("tenant", "grant__assistant")
        self.fields["pool"] = forms.ModelChoiceField(
            self.pools, label=_("Pool"), required=False, empty_label=_("All pools")
        )

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if not first or not last:
            return
        if first > self.today:
            self.add_error("first", gettext("That day has not begun yet."))
        elif last < first:
            self.add_error("last", gettext("The last day comes before the first."))
        elif (last - first).days >= billing.MOST_DAYS:
            self.add_error("last", gettext("Export at most %(days)d days at a time.") % {"days": billing.MOST_DAYS})


@admin_page
@require_safe
def page(request: TenantRequest) -> HttpResponse:
    now = database_time()
    form = ExportForm(request.GET or None, today=now.date())
    if not form.is_valid():
        last_month = now.date().replace(day=1) - timedelta(days=1)
        context = {"form": form, "last_month": last_month}
        return render(request, "reports/export.html", context, status=400 if form.is_bound else 200)
    first, last, pool = (form.cleaned_data[name] for name in ("first", "last", "pool"))
    rows = billing.daily_rows([pool] if pool else form.pools, first, last, now)
    name = f"{request.member.tenant.slug}-usage-{first}-to-{last}.csv"
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(spreadsheet.export(billing.COLUMNS, rows), "text/csv; charset=utf-8", headers=headers)
