from django.utils.crypto import salted_hmac


def key_fingerprint() -> str:
    """Tells whether two processes have the same SECRET_KEY, without giving it away."""
    return salted_hmac("installation", "key", algorithm="sha256").hexdigest()
