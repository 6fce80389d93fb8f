from django.apps import AppConfig
from django.db.models.signals import post_migrate, pre_migrate


class TenantsConfig(AppConfig):
    name = "tenants"

    def ready(self) -> None:
        from tenants import guards, numbering, selectivity

        pre_migrate.connect(guards.remove_before_migrating, sender=self)
        post_migrate.connect(guards.install_after_migrating, sender=self)
        pre_migrate.connect(numbering.note_before_migrating, sender=self)
        post_migrate.connect(numbering.restore_after_migrating, sender=self)
        post_migrate.connect(selectivity.state_after_migrating, sender=self)
