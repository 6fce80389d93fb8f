from django.urls import include, path

from supportdesk.web.knowledge import articles, importing, instructions, trial

pages = [
    path("", articles.article_list, name="articles"),
    path("new/", articles.new_article, name="article-new"),
    path("<int:pk>/", articles.edit_article, name="article-edit"),
    path("<int:pk>/publish/", articles.publish_article, name="article-publish"),
    path("<int:pk>/delete/", articles.delete_article, name="article-delete"),
    path("import/", importing.import_page, name="article-import"),
    path("import/files/", importing.import_batch, name="article-import-files"),
    path("import/finish/", importing.finish, name="article-import-finish"),
    path("import/retire/", importing.retire, name="article-retire"),
    path("instructions/", instructions.edit_instructions, name="instructions"),
    path("instructions/<int:pk>/restore/", instructions.restore, name="instructions-restore"),
    path("try/", trial.try_question, name="article-try"),
]
urlpatterns = [path("t/<slug:tenant>/admin/articles/", include(pages))]
