from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from supportdesk.knowledge.formats.text import decode, split_heading

_FURNITURE = (
    "head, title, script, style, noscript, template, svg, iframe, nav, body > footer, [role=navigation], [hidden]"
)


def read(data: bytes) -> tuple[str, str]:
    page = BeautifulSoup(decode(data, is_html=True), "lxml")
    tab_title = page.title.get_text() if page.title else ""
    for part in page.select(_FURNITURE):
        part.extract()
    articles = page.select("article")
    content = page.select_one("main, [role=main]") or (articles[0] if len(articles) == 1 else page)
    heading = page_heading.extract().get_text() if (page_heading := content.h1 or page.h1) else ""
    converter = MarkdownConverter(heading_style="atx", bullets="-", strip=["img"], table_infer_header=True)
    body = converter.convert_soup(content).strip()
    return (title, body) if (title := " ".join((heading or tab_title).split())) else split_heading(body)
