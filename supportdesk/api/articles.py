from ninja import Router
from pydantic import BaseModel

from supportdesk.api.auth import MemberRequest
from supportdesk.knowledge.search import find_articles

router = Router(tags=["articles"])


class FoundArticle(BaseModel):
    title: str
    source: str
    passage: str


class FoundArticles(BaseModel):
    results: list[FoundArticle]


@router.get("/articles/search", response=FoundArticles)
def search_articles(request: MemberRequest, q: str = "") -> FoundArticles:
    """Up to ten published articles, best first, each with its best passage."""
    found = find_articles(request.auth.tenant_id, q)
    return FoundArticles(results=[FoundArticle.model_validate(each, from_attributes=True) for each in found])
