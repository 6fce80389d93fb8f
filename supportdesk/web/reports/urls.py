from django.urls import path

from supportdesk.web.reports import export, planner, report

CONSOLE = "t/<slug:tenant>/admin/"

urlpatterns = [
    path(CONSOLE + "pools/<int:pk>/report/", report.page, name="pool-report"),
    path(CONSOLE + "pools/<int:pk>/planner/", planner.page, name="pool-planner"),
    path(CONSOLE + "pools/<int:pk>/planner/result/", planner.result, name="pool-planner-result"),
    path(CONSOLE + "usage/", export.page, name="usage-export"),
]
