"""A model's text is shown as it was meant, and can do nothing else."""

from playwright.sync_api import expect

from tests.support.scripted_foundry import says


def reply_to(tab, foundry, *steps):
    foundry.script("show me", says(*steps))
    return tab.ask("show me")


def test_prices_and_identifiers_are_shown_and_copied_as_typed(tab, foundry):
    text = "R$ 12,29 or R$ 15,83 for order_id_7 and order_id_8"
    expect(reply_to(tab, foundry, text)).to_have_text(text)
    tab.button("Copy").click()
    assert tab.clipboard() == text


def test_copy_gives_lists_and_links_without_markdown(tab, foundry):
    markdown = (
        "# Steps\n\n**Hi** Jo,\nthanks.\n\n3. Open [the form](https://a.example/?a=1&b=2)\n4. Wait\n   - a day\n\n"
    )
    reply = reply_to(tab, foundry, markdown, "| a | b |\n|--:|---|\n| 1 | https://a.example/x%20y |")
    expect(reply.locator("td").first).to_have_attribute("align", "right")
    tab.button("Copy").click()
    assert tab.clipboard() == (
        "Steps\n\nHi Jo,\nthanks.\n\n3. Open the form (https://a.example/?a=1&b=2)\n4. Wait\n   - a day\n\n"
        "a\tb\n1\thttps://a.example/x%20y"
    )
    rich = tab.rich_clipboard()
    assert '<li>Open <a href="https://a.example/?a=1&amp;b=2">the form</a></li>' in rich
    assert "<strong>Hi</strong>" in rich


def test_html_and_script_links_stay_text_and_ampersands_survive_however_the_reply_is_split(tab, foundry):
    pieces = ["<scr", "ipt>window.ran=1</script> <b onclick=x>b</b> [a](java", "script:window.ran=1) "]
    pieces += ["[ok](https://a.example/?a=1&", "b=2) https://a.example/?c=1&copy=2"]
    reply = reply_to(tab, foundry, *(step for piece in pieces for step in (piece, 0.15)))
    expect(reply).to_contain_text("<script>window.ran=1</script> <b onclick=x>b</b> [a](javascript:window.ran=1)")
    links = reply.locator("a").evaluate_all("links => links.map(link => link.href)")
    assert links == ["https://a.example/?a=1&b=2", "https://a.example/?c=1&copy=2"]
    assert tab.page.evaluate("window.ran") is None


def test_an_image_is_never_fetched(tab, foundry):
    requests = []
    tab.page.on("request", lambda request: requests.append(request.url))
    # The desk's own address, which the CSP would allow.
    reply = reply_to(tab, foundry, f"![chart]({tab.url}/leak?a) ![b][c] <img src='/leak'>\n\n[c]: {tab.url}/leak?b")
    expect(reply).to_contain_text("[Image not shown: chart]")
    expect(reply.locator("img")).to_have_count(0)
    assert [url for url in requests if "leak" in url] == []


def test_arabic_runs_right_to_left_in_composer_question_reply_and_title(tab, foundry):
    text = "أين طلبي رقم 1042؟ https://a.example/1042"
    foundry.script(text, says(f"- {text}\n\n```draft\nHello\n\n{text}\n```"))
    reply = tab.ask(text)
    tab.box.fill(text)
    drafted = reply.locator(".draft-text p").last
    for element in (tab.box, tab.questions, reply.locator("ul"), drafted, tab.titles, tab.page.locator("#heading")):
        expect(element).to_have_css("direction", "rtl")


def test_a_screen_reader_hears_the_start_and_the_finished_reply_once_each(tab, foundry):
    reply_to(tab, foundry, "**one** ", 0.2, "two ", 0.2, "three")
    heard = tab.page.locator("#announcements p")
    expect(heard).to_have_text(["Answering…", "one two three"])
    tab.button("Thumbs up").click()
    expect(tab.button("Thumbs up")).to_have_attribute("aria-pressed", "true")
    expect(heard).to_have_count(2)
    tab.page.reload()
    expect(tab.replies).to_have_text("one two three")
    expect(heard).to_have_count(0)
