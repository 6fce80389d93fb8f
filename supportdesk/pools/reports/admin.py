from django.contrib import admin

from supportdesk.pools.reports.models import Bookmark, HourlyUsage
from tenants.admin_base import ReadOnlyAdmin


@admin.register(HourlyUsage)
class HourlyUsageAdmin(ReadOnlyAdmin):
    list_display = ["hour", "tenant", "pool", "counts"]
    list_select_related = ["tenant", "pool"]
    list_filter = ["tenant"]


@admin.register(Bookmark)
class BookmarkAdmin(ReadOnlyAdmin):
    list_display = ["tenant", "last_usage", "version"]
    list_select_related = ["tenant"]
