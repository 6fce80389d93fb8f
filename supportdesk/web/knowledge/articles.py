from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from supportdesk.chat.models import Review
from supportdesk.chat.questions import title_for
from supportdesk.knowledge import articles
from supportdesk.knowledge.models import Article
from supportdesk.knowledge.words import fold
from supportdesk.web.doorway import TenantRequest, admin_page
from supportdesk.web.responses import go_to
from tenants.errors import Refused
from tenants.text import storable

PAGE_SIZE = 50
STATES = {"published": True, "unpublished": False}


class ArticleForm(forms.Form):
    title = forms.CharField(
        label=gettext_lazy("Title"), max_length=articles.TITLE_CHARACTERS, widget=forms.TextInput({"dir": "auto"})
    )
    body = forms.CharField(
        label=gettext_lazy("Text"),
        help_text=gettext_lazy("Markdown. Use the words that customers use, and a ## heading for each question."),
        widget=forms.Textarea({"rows": 18, "dir": "auto"}),
    )
    published = forms.BooleanField(label=gettext_lazy("Published: the assistant may answer from it"), required=False)
    seen = forms.CharField(required=False, widget=forms.HiddenInput)


@admin_page
@require_safe
def article_list(request: TenantRequest) -> HttpResponse:
    words, state = storable(request.GET.get("q", ""))[:200], request.GET.get("state", "")
    matching = Article.objects.order_by("-updated_at", "-pk")
    for word in fold(words).split()[:10]:
        matching = matching.filter(label__contains=word)
    if state in STATES:
        matching = matching.filter(published=STATES[state])
    page = Paginator(matching.values_list("pk", flat=True), PAGE_SIZE).get_page(request.GET.get("page"))
    rows = Article.objects.filter(pk__in=list(page)).order_by("-updated_at", "-pk").defer("body", "label")
    context = {"page": page, "articles": rows, "q": words, "state": state, "filtered": words or state}
    return render(request, "knowledge/list.html", context)


@admin_page
@require_http_methods(["GET", "POST"])
def new_article(request: TenantRequest) -> HttpResponse:
    return _editor(request, None, {"published": True})


@admin_page
@require_http_methods(["GET", "POST"])
def edit_article(request: TenantRequest, pk: int) -> HttpResponse:
    article = articles.article_numbered(pk)
    initial = {"title": article.title, "body": article.body, "published": article.published, "seen": article.version}
    return _editor(request, article, initial)


def _review_at_hand(request: TenantRequest) -> Review | None:
    """The one that sent the admin here. The address holds its number, since a member's words belong in no proxy log."""
    number = request.GET.get("review", "")[:18]
    return Review.objects.select_related("turn").filter(pk=int(number)).first() if number.isdecimal() else None


def _editor(request: TenantRequest, article: Article | None, initial: dict[str, object]) -> HttpResponse:
    if review := _review_at_hand(request):
        initial = {"title": title_for(review.turn.text[review.turn.typed_from :])} | initial
    values = request.POST.copy()
    form, tenant = ArticleForm(values or None, initial=initial), request.member.tenant
    if form.is_valid():
        try:
            text = articles.draft(form.cleaned_data["title"], form.cleaned_data["body"])
            published, seen = form.cleaned_data["published"], form.cleaned_data["seen"]
            if article:
                saved = articles.edit_article(tenant.pk, article.pk, text, published=published, seen=seen)
            else:
                saved = articles.write_article(tenant.pk, text, published=published)
        except Refused as refusal:
            form.add_error(None, refusal.message)
            if article and isinstance(refusal, articles.ChangedMeanwhile):
                values["seen"] = article.version
        else:
            _say_saved(request, saved)
            return go_to(request, "review", review.pk) if review else go_to(request, "article-edit", saved.pk)
    return render(request, "knowledge/article.html", {"form": form, "article": article, "review": review})


def _say_saved(request: TenantRequest, article: Article) -> None:
    if article.published:
        message = _("“%(title)s” is saved and published. The assistant can answer from it now.")
    else:
        message = _("“%(title)s” is saved and unpublished. The assistant is not given it.")
    messages.success(request, message % {"title": article.title})


@admin_page
@require_POST
def publish_article(request: TenantRequest, pk: int) -> HttpResponse:
    article = articles.set_published(request.member.tenant_id, pk, request.POST.get("published") == "yes")
    _say_saved(request, article)
    return redirect(reverse("articles", args=[request.member.tenant.slug], query=request.GET))


@admin_page
@require_POST
def delete_article(request: TenantRequest, pk: int) -> HttpResponse:
    articles.delete_article(request.member.tenant_id, pk)
    messages.success(request, _("The article is deleted."))
    return go_to(request, "articles")
