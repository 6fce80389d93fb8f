from playwright.sync_api import expect

from tests.support.documents import pdf_file


def test_an_admin_imports_a_folder_twice_and_retires_what_is_missing(cast, visit, tmp_path):
    folder = tmp_path / "help"
    (folder / "billing").mkdir(parents=True)
    (folder / "billing/refunds.pdf").write_bytes(pdf_file("Refunds", "A refund takes five days."))
    (folder / "logo.png").write_bytes(b"PNG")
    for number in range(120):
        (folder / f"{number}.md").write_text(f"# Tent {number}\n\nDry it first.")
    tab = visit(cast.admin).go("/t/acme/admin/articles/import/")

    def choose_folder():
        with tab.page.expect_file_chooser() as chooser:
            tab.button("Choose a folder").click()
        chooser.value.set_files(folder)

    choose_folder()
    tab.sees("The import is finished")
    expect(tab.page.locator("#counts dd")).to_have_text(["121", "0", "0", "1"])
    expect(tab.page.get_by_role("row", name="logo.png")).to_contain_text("Only these kinds of file")

    (folder / "billing/refunds.pdf").unlink()
    (folder / "7.md").unlink()
    choose_folder()
    tab.page.get_by_label("billing/refunds.pdf").uncheck()
    expect(tab.page.locator("#counts dd")).to_have_text(["0", "0", "119", "1"])
    tab.button("Retire the ticked articles").click()
    tab.sees("1 article is retired")

    tab.page.get_by_role("link", name="Try a question").click()
    tab.page.get_by_label("A question, or a pasted ticket").fill("How long does a refund take?")
    tab.button("Find passages").click()
    tab.sees("A refund takes five days.")
