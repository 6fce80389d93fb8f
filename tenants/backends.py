from typing import Any

from django.contrib.auth.backends import BaseBackend, ModelBackend
from django.contrib.auth.hashers import make_password
from django.db.models import Q
from django.http import HttpRequest

from tenants.models import User
from tenants.text import normal_email, storable

BY_PASSWORD, BY_ENTRA = "tenants.backends.PasswordBackend", "tenants.backends.EntraBackend"


def user_with_password(name: str, password: str) -> User | None:
    """Several accounts can bear one email; the password says which is meant."""
    named = Q(username=storable(name)) | Q(email=normal_email(name))
    candidates = list(User.objects.filter(named, is_active=True).order_by("pk")) if name.strip() else []
    if not candidates:
        make_password(password)  # take as long as a wrong password does
    return next((user for user in candidates if user.check_password(password)), None)


class PasswordBackend(ModelBackend):
    def authenticate(
        self, request: HttpRequest | None, username: str | None = None, password: str | None = None, **kwargs: Any
    ) -> User | None:
        return user_with_password(username, password) if username and password else None


class EntraBackend(BaseBackend):
    """Holds the sessions that only Microsoft has vouched for. A client's directory never vouches for an operator."""

    def get_user(self, user_id: int) -> User | None:
        return User.objects.filter(pk=user_id, is_active=True, is_staff=False).first()
