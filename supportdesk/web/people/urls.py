from django.urls import path

from supportdesk.web.people import audit_log, importing, inviting, members, operator, teams, tokens

operator.register()

CONSOLE = "t/<slug:tenant>/admin/"
MEMBERS = CONSOLE + "members/"
MEMBER = MEMBERS + "<int:pk>/"

urlpatterns = [
    path(MEMBERS, members.listing, name="members"),
    path(MEMBERS + "new/", members.add, name="member-new"),
    path(MEMBERS + "export/", members.export, name="members-export"),
    path(MEMBERS + "import/", importing.upload, name="members-import"),
    path(MEMBERS + "import/confirm/", importing.confirm, name="members-import-confirm"),
    path(MEMBERS + "invite/", inviting.many, name="members-invite"),
    path(MEMBER, members.edit, name="member"),
    path(MEMBER + "deactivate/", members.set_active, {"active": False}, name="member-deactivate"),
    path(MEMBER + "reactivate/", members.set_active, {"active": True}, name="member-reactivate"),
    path(MEMBER + "invite/", inviting.one, name="member-invite"),
    path(MEMBER + "withdraw/", inviting.withdraw, name="member-withdraw"),
    path(MEMBER + "revoke-tokens/", tokens.revoke_all, name="member-revoke-tokens"),
    path(CONSOLE + "teams/", teams.listing, name="teams"),
    path(CONSOLE + "teams/<int:pk>/", teams.edit, name="team"),
    path(CONSOLE + "teams/<int:pk>/delete/", teams.delete, name="team-delete"),
    path(CONSOLE + "audit/", audit_log.page, name="audit"),
    path(CONSOLE + "audit/export/", audit_log.export, name="audit-export"),
    path("t/<slug:tenant>/tokens/", tokens.page, name="tokens"),
    path("t/<slug:tenant>/tokens/<int:pk>/revoke/", tokens.revoke, name="token-revoke"),
]
