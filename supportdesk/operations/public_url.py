import re

ORIGIN = re.compile(r"(?P<scheme>https?)://(?P<host>[a-z0-9._-]+|\[[0-9a-f:.]+\])(?::(?P<port>[0-9]+))?/*")
USUAL_PORTS = {"http": 80, "https": 443}


def as_origin(url: str) -> str:
    """The desk's address as browsers write it. Raises ValueError. The settings call this, so it needs no Django."""
    if not url.isascii():
        raise ValueError("Give the name in its xn-- form, as DNS holds it.")
    if not (parts := ORIGIN.fullmatch(url.lower())):
        raise ValueError("It must look like https://desk.example.com, with no path.")
    usual = USUAL_PORTS[parts["scheme"]]
    if not 0 < (port := int(parts["port"] or usual)) < 2**16:
        raise ValueError("A port is a number from 1 to 65535.")
    return f"{parts['scheme']}://{parts['host']}" + ("" if port == usual else f":{port}")
