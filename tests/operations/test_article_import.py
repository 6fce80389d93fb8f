import pytest
from django.core.management import CommandError, call_command

from supportdesk.knowledge import articles, shelf
from supportdesk.knowledge.models import Article, IndexPart
from supportdesk.knowledge.search import find_articles
from supportdesk.operations import article_import
from supportdesk.operations.purge import advance_purge, begin_purge
from tenants.models import AuditEntry
from tests.support.cast import rows
from tests.support.documents import pdf_file, word_file


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "help/billing").mkdir(parents=True)
    (tmp_path / "help/billing/refunds.md").write_text("# Refunds\n\nFive days.")
    (tmp_path / "help/tents.docx").write_bytes(word_file("Tents", "Dry them first."))
    (tmp_path / "help/.DS_Store").write_bytes(b"\0")
    return tmp_path / "help"


@pytest.fixture
def run(cast, capsys):
    def run(*words, status=0):
        try:
            call_command("import-articles", "acme", *map(str, words))
        except SystemExit as ended:
            status -= ended.code
        assert status == 0
        return capsys.readouterr().out

    return run


def found(cast, question):
    return [(each.source, each.passage) for each in find_articles(cast.acme.pk, question)]


def test_a_second_import_updates_and_retires_only_when_told(cast, run, folder):
    assert run(folder) == "2 added, 0 updated, 0 unchanged, 0 refused.\n"
    (folder / "billing/refunds.md").write_text("# Refunds\n\nNine days.")
    aside = (folder / "tents.docx").rename(folder.parent / "tents.docx")
    said = run(folder)
    assert "0 added, 1 updated" in said
    assert "'tents.docx'" in said
    assert found(cast, "refund") == [("billing/refunds.md", "Nine days.")]
    assert found(cast, "tent")

    assert "1 retired" in run(folder, "--retire-missing")
    assert found(cast, "tent") == []
    assert run(aside) == "0 added, 1 updated, 0 unchanged, 0 refused.\n"
    assert found(cast, "tent") == [("tents.docx", "Dry them first.")]
    assert rows(Article).count() == 2
    assert [(entry.subject, entry.via) for entry in rows(AuditEntry, action="article.retired")] == [
        ("Tents", "command")
    ]


def test_an_import_undoes_neither_an_edit_nor_an_unpublishing(cast, run, folder):
    run(folder)
    refunds = rows(Article, title="Refunds").get()
    articles.edit_article(cast.acme.pk, refunds.pk, articles.draft("Refunds", "Edited."), published=False)
    assert "2 unchanged" in run(folder)
    assert rows(Article).get(pk=refunds.pk).body == "Edited."
    (folder / "billing/refunds.md").write_text("# Refunds\n\nNine days.")
    run(folder)
    assert found(cast, "refund") == []


def test_a_bad_file_is_refused_alone_and_keeps_its_article(cast, run, folder, monkeypatch):
    run(folder)
    monkeypatch.setattr(article_import, "READING_SECONDS", 0.5)
    monkeypatch.setattr(articles, "MOST_ARTICLES", 3)
    (folder / "tents.docx").write_bytes(b"cut short")
    (folder / "endless.pdf").write_bytes(pdf_file("Text", drawing=b"q Q " * 5_000_000))
    for name in "ropes.txt", "stoves.txt":
        (folder / name).write_text("Keep it dry.")
    said = run(folder, folder / "billing/../ropes.txt", "--retire-missing", status=1)
    assert "'tents.docx': It is damaged" in said
    assert "'endless.pdf': Reading it takes too much time" in said
    assert "'ropes.txt': Another file in this import has the same path" in said
    assert "'stoves.txt': A tenant can have at most 3" in said
    assert found(cast, "tent") == [("tents.docx", "Dry them first.")]
    assert found(cast, "rope") == [("ropes.txt", "Keep it dry.")]


def test_a_mistyped_path_or_a_lone_file_retires_nothing(run, folder):
    with pytest.raises(CommandError, match="No such file"):
        run(folder, folder / "typo", "--retire-missing")
    with pytest.raises(CommandError, match="needs a folder"):
        run(folder / "tents.docx", "--retire-missing")


def test_a_large_import_stores_its_index_which_goes_with_the_tenant(cast, run, folder, monkeypatch):
    monkeypatch.setattr(shelf, "RECENT_PASSAGES", 1)
    run(folder)
    assert rows(IndexPart)
    begin_purge(cast.acme)
    assert advance_purge(cast.acme).done
    assert not rows(IndexPart)
