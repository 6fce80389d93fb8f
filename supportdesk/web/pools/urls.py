from django.urls import path

from supportdesk.web.pools import actions, admin_actions, configure, pages, routes

admin_actions.register()

POOLS = "t/<slug:tenant>/admin/pools/"
POOL = POOLS + "<int:pk>/"
SESSION = POOL + "sessions/<int:session>/"

urlpatterns = [
    path(POOLS, pages.pools, name="console"),
    path(POOLS + "new/", configure.create, name="pool-new"),
    path(POOLS + "size/", configure.size, name="pool-size"),
    path(POOLS + "routes/", routes.edit, name="pool-routes"),
    path(POOL, pages.pool, name="pool"),
    path(POOL + "live/", pages.live, name="pool-live"),
    path(POOL + "retired/", pages.retired, name="pool-retired"),
    path(POOL + "settings/", configure.edit, name="pool-edit"),
    path(POOL + "apply/", configure.apply_limits, name="pool-apply"),
    path(POOL + "delete/", configure.delete, name="pool-delete"),
    path(POOL + "pause/", actions.pause, {"paused": True}, name="pool-pause"),
    path(POOL + "resume/", actions.pause, {"paused": False}, name="pool-resume"),
    path(POOL + "rotate/", actions.rotate, name="pool-rotate"),
    path(POOL + "rebalance/", actions.rebalance, name="pool-rebalance"),
    path(POOL + "doctor/", actions.examine, name="pool-doctor"),
    path(POOL + "busy-shift/", actions.simulate, name="pool-busy-shift"),
    path(SESSION, pages.session, name="pool-session"),
    path(SESSION + "drain/", actions.drain, name="pool-drain"),
    path(SESSION + "delete/", actions.discard, name="pool-discard"),
]
