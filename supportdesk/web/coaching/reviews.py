"""The only pages on which an admin reads a member's words. They never say whose."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F, TextField, Value
from django.db.models.functions import Coalesce, NullIf, Substr
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from supportdesk.chat import engine, feedback, grounding
from supportdesk.chat.models import Review
from supportdesk.chat.state import TurnState
from supportdesk.knowledge.models import Article
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.responses import go_to

PER_PAGE = 50
DAYS = 30


@admin_page
@require_safe
def reviews(request: TenantRequest) -> HttpResponse:
    resolved = "resolved" in request.GET
    typed = Substr("turn__text", F("turn__typed_from") + 1, 200)
    found = feedback.reviews(resolved=resolved).annotate(
        opening=Coalesce(NullIf(typed, Value("")), "turn__action", output_field=TextField())
    )
    context = {
        "page": Paginator(found, PER_PAGE).get_page(request.GET.get("page")),
        "resolved": resolved,
        "quality": feedback.quality(DAYS),
    }
    return render(request, "coaching/reviews.html", context)


@admin_page
def review(request: TenantRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(Review.objects.select_related("turn"), pk=pk)
    if request.method == "POST":
        resolved = "resolve" in request.POST
        engine.tell_of(feedback.set_resolved(found, resolved=resolved))
        following = feedback.reviews(resolved=False).filter(pk__gte=pk).first()
        said = _("Resolved. Its member can see that.") if resolved else _("It is open again.")
        if resolved and following:
            said += " " + _("Here is the next one.")
        messages.success(request, said)
        return go_to(request, "review", following.pk) if following else go_to(request, "reviews")
    turn = TurnState.of(found.turn)
    shares_reply = found.kind == Review.Kind.THUMBS_DOWN
    sources = grounding.sources_with_text(turn) if shares_reply else []
    context = {
        "review": found,
        "question": turn.text,
        "reply": turn.reply if shares_reply else "",
        "sources": sources,
        "articles": set(
            Article.objects.filter(pk__in=[each["article"] for each in sources]).values_list("pk", flat=True)
        ),
    }
    return render(request, "coaching/review.html", context)
