"""A stand-in for Microsoft's identity platform, over TLS at `localhost`: another site than the desk's 127.0.0.1."""

import base64
import contextlib
import hashlib
import html
import json
import secrets
import threading
import time
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.certificate import server_context, write_certificate

CLIENT_ID, CLIENT_SECRET = "00000000-0000-4000-8000-00000000c11e", "made-up secret"
DIRECTORY, OTHER_DIRECTORY = "aaaaaaaa-0000-4000-8000-000000000001", "bbbbbbbb-0000-4000-8000-000000000002"
OVERAGE = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "https://graph.invalid/"}}}


def person(name, directory=DIRECTORY, **claims):
    """The claims of a made-up work account."""
    oid = str(uuid.uuid5(uuid.NAMESPACE_URL, name))
    return {"tid": directory, "oid": oid, "preferred_username": name, **claims}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def _send(self, body, status=200, **headers):
        kind, text = ("text/html", body) if isinstance(body, str) else ("application/json", json.dumps(body))
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        provider, address = self.server.provider, urlsplit(self.path)
        query = dict(parse_qsl(address.query))
        if address.path == "/organizations/v2.0/.well-known/openid-configuration":
            base = f"{provider.authority}/oauth2/v2.0"
            endpoints = {"authorization_endpoint": f"{base}/authorize", "token_endpoint": f"{base}/token"}
            self._send({"issuer": provider.url + "/{tenantid}/v2.0", **endpoints})
        elif address.path == "/organizations/oauth2/v2.0/authorize":
            answer = provider.authorize(self.path, provider.at_the_keyboard)
            fields = "".join(f'<input type=hidden name={k} value="{html.escape(v)}">' for k, v in answer.items())
            self._send(f'<form method=post action="{query["redirect_uri"]}">{fields}<button>Approve</button></form>')
        elif address.path == "/organizations/oauth2/v2.0/logout":
            provider.sign_outs.append(query)
            if provider.returns_after_sign_out:
                self._send("", 302, Location=query["post_logout_redirect_uri"])
            else:
                self._send("Close this window.")
        else:
            self._send("", 404)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self._send(*self.server.provider.redeem(form))


class IdentityProvider(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.key, self.certificate_file = ec.generate_private_key(ec.SECP256R1()), folder / "provider.pem"
        write_certificate(self.certificate_file, self.key)
        self.codes, self.sign_outs, self.at_the_keyboard, self.returns_after_sign_out = {}, [], None, True

    def __enter__(self):
        tls = server_context(self.certificate_file)
        server = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), _Handler))
        server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        server.provider, server.handle_error = self, lambda *args: None  # browsers drop spare connections
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.callback(server.shutdown)
        self.url = f"https://localhost:{server.server_port}"
        self.authority = f"{self.url}/organizations"
        return self

    def serve(self, settings, monkeypatch):
        """Point the desk, and so the real MSAL, at this provider."""
        settings.ENTRA_CLIENT_ID, settings.ENTRA_CLIENT_SECRET = CLIENT_ID, CLIENT_SECRET
        settings.ENTRA_AUTHORITY = self.authority
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(self.certificate_file))
        monkeypatch.setenv("no_proxy", "localhost")
        return self

    def authorize(self, address, claims):
        """The form that the browser would post back to the desk."""
        asked = dict(parse_qsl(urlsplit(address).query))
        assert (asked["client_id"], asked["response_mode"], asked["scope"]) == (
            CLIENT_ID,
            "form_post",
            "openid profile",
        )
        code = secrets.token_urlsafe(1200)  # as long as real ones get
        self.codes[code] = asked, claims
        return {"code": code, "state": asked["state"]}

    def redeem(self, form):
        if form.get("client_secret") != CLIENT_SECRET:
            return {"error": "invalid_client", "error_codes": [7000215]}, 401
        asked, claims = self.codes.pop(form["code"], ({}, {}))
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        if (asked.get("code_challenge"), asked.get("redirect_uri")) != (challenge.decode(), form["redirect_uri"]):
            return {"error": "invalid_grant", "error_codes": [54005]}, 400
        now = int(time.time())
        usual = {
            "aud": CLIENT_ID,
            "iss": f"{self.url}/{claims['tid']}/v2.0",
            "sub": "pairwise",
            "nonce": asked["nonce"],
        }
        token = usual | {"iat": now, "nbf": now, "exp": now + 3600} | claims
        id_token = jwt.encode({name: value for name, value in token.items() if value is not None}, self.key, "ES256")
        return {"token_type": "Bearer", "access_token": "unused", "expires_in": 3600, "id_token": id_token}, 200

    def complete(self, client, leaving, claims):
        """Follow the desk's response `leaving` here and back. As in a browser, the post back carries no cookies."""
        address = leaving.get("Location") or leaving["Refresh"].partition("url=")[2]
        back = type(client)(enforce_csrf_checks=True).post("/entra/callback/", self.authorize(address, claims))
        client.cookies.update(back.cookies)
        return client.get(back.url, follow=True)

    def sign_in(self, client, claims, **query):
        return self.complete(client, client.get("/entra/start/", query), claims)
