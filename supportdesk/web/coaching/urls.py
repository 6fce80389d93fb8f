from django.urls import path

from supportdesk.web.coaching import actions, helpdesk, reviews

ADMIN = "t/<slug:tenant>/admin/"

urlpatterns = [
    path("t/<slug:tenant>/ticket/<path:reference>", helpdesk.open_ticket, name="ticket"),
    path(ADMIN + "helpdesk/", helpdesk.settings, name="helpdesk"),
    path(ADMIN + "reviews/", reviews.reviews, name="reviews"),
    path(ADMIN + "reviews/<int:pk>/", reviews.review, name="review"),
    path(ADMIN + "actions/", actions.actions, name="actions"),
    path(ADMIN + "actions/new/", actions.edit, name="action-new"),
    path(ADMIN + "actions/<slug:key>/", actions.edit, name="action-edit"),
    path(ADMIN + "actions/<slug:key>/remove/", actions.remove, name="action-remove"),
]
