"""Nobody sees what is not theirs: tokens on every route, TLS, and the guards for browsers."""

import hashlib
import json
import re
import ssl
import subprocess
from collections.abc import Callable
from pathlib import Path

import grpc
import pytest
from harness import ROOT, Client, Json, Server, api_methods, cli, need
from web import API, Headers, fetch, opened

NewServer = Callable[..., Server]

# By token, which is its own name.
GRANTS = {
    "ingest": ("ingest", "shop"),
    "read": ("read", "shop"),
    "admin": ("admin", "shop"),
    "stranger": ("admin", "ads"),
    "root": ("admin", "*"),
}
ALLOWED = {
    "ingest": {"ingest", "admin", "root"},
    "read": {"read", "admin", "root"},
    "admin": {"admin", "root"},
    "admin of all tenants": {"root"},
}
# Any reader may call these, and sees only its own tenants.
LISTINGS = {API + "ListTenants", "/metrics", "/routes"}
HTTP_ONLY = {
    "/v1/ingest": "ingest",
    "/v1/logs": "ingest",
    "/v1/traces": "ingest",
    "/metrics": "read",
    "/routes": "read",
}


def token_config(*names: str) -> str:
    tokens = [
        {
            "name": name,
            "sha256": hashlib.sha256(name.encode()).hexdigest(),
            "scopes": [GRANTS[name][0]],
            "tenants": [GRANTS[name][1]],
        }
        for name in names
    ]
    return json.dumps({"tokens": tokens})


def bearer(token: str) -> Headers:
    return {"authorization": f"Bearer {token}"} if token else {}


def documented_scopes() -> dict[str, str]:
    """The scope that each RPC's comment promises, by path."""
    scopes = {}
    for path in (ROOT / "proto").rglob("*.proto"):
        text = re.sub(r"\s*\n\s*(// )?(buf:lint.*)?", " ", path.read_text())
        if service := re.search(r"package ([\w.]+);.* service (\w+) \{", text):
            for scope, name in re.findall(r"Scope: ([a-z ]+)\. +rpc (\w+)", text):
                scopes[f"/{service[1]}.{service[2]}/{name}"] = scope
    return scopes


def http_routes(server: Server) -> dict[str, Json | None]:
    """An empty body for each POST route, and None for each GET route."""
    lines = fetch(server, "/routes", headers=bearer("root")).body.decode().splitlines()
    return {path: {} if verb == "POST" else None for verb, path in map(str.split, lines)}


def http_verdict(server: Server, path: str, body: Json | None, headers: Headers) -> str:
    with opened(server, path, body, headers) as response:
        assert response.status < 500, path
        return {401: "UNAUTHENTICATED", 403: "PERMISSION_DENIED"}.get(response.status, "let in")


def grpc_verdict(client: Client, path: str, request: bytes, headers: Headers) -> str:
    call = client.channel.unary_stream(path)(request, metadata=list(headers.items()), timeout=60)
    try:
        next(call, None)
    except grpc.RpcError as error:
        if error.code().name not in ("INVALID_ARGUMENT", "NOT_FOUND", "FAILED_PRECONDITION"):
            return str(error.code().name)
    finally:
        call.cancel()
    return "let in"


def test_every_rpc_and_route_checks_the_token_its_scope_and_its_tenants(
    new_server: NewServer,
) -> None:
    server = new_server(config=token_config(*GRANTS)).start()
    routes = http_routes(server)
    scopes = documented_scopes() | HTTP_ONLY
    otlp = {path for path in scopes if path.startswith("/opentelemetry.")}
    assert len(otlp) == 2 and {*HTTP_ONLY, API + "IngestLogs"} <= routes.keys()
    for path in sorted({*routes, *otlp}):
        allowed = ALLOWED[scopes[path]] | ({"stranger"} if path in LISTINGS else set())
        for token in ["", "guess", *GRANTS]:
            refusal = "PERMISSION_DENIED" if token in GRANTS else "UNAUTHENTICATED"
            expected = "let in" if token in allowed else refusal
            headers = {**bearer(token), "x-scope-orgid": "shop"}
            if path in routes:
                assert http_verdict(server, path, routes[path], headers) == expected, (path, token)
            if path not in HTTP_ONLY:
                assert grpc_verdict(server.client, path, b"", headers) == expected, (path, token)

    # One's own tenant in the header does not open another that the request names.
    headers = {**bearer("stranger"), "x-scope-orgid": "ads"}
    verdicts = [http_verdict(server, "/v1/ingest?tenant=shop", {}, headers)]
    for name, method in api_methods().items():
        if API + name in routes and "tenant" in method.input_type.fields_by_name:
            request = {"tenant": "shop"}
            verdicts.append(http_verdict(server, API + name, request, headers))
            verdicts.append(
                grpc_verdict(server.client, API + name, Client.encode(name, request), headers)
            )
    assert set(verdicts) == {"PERMISSION_DENIED"}


def test_the_grpc_port_has_no_service_that_the_walk_misses(server: Server) -> None:
    command = [need("grpcurl"), "-plaintext", server.address, "list"]
    served = set(subprocess.run(command, check=True, capture_output=True, text=True).stdout.split())
    walked = {path.split("/")[1] for path in documented_scopes()}
    assert served - walked == {"grpc.health.v1.Health", "grpc.reflection.v1alpha.ServerReflection"}


def test_listings_show_only_ones_own_tenants_and_probes_need_no_token(
    new_server: NewServer,
) -> None:
    server = new_server(config=token_config(*GRANTS)).start()
    for tenant in "shop", "ads":
        assert fetch(server, f"/v1/ingest?tenant={tenant}", b"x", bearer("root")).status == 200
    for path, body in (API + "ListTenants", {}), ("/metrics", None):
        seen = fetch(server, path, body, bearer("read")).body
        assert (b'"shop"' in seen, b'"ads"' in seen, b"_refused_total{method" in seen) == (
            True,
            False,
            False,
        )
    assert [fetch(server, path).status for path in ("/healthz", "/readyz")] == [200, 200]


def test_a_new_token_works_and_a_withdrawn_one_stops_at_a_reload(new_server: NewServer) -> None:
    made = cli("token")
    token, advice = made.stdout.decode().strip(), made.stderr.decode()
    server = new_server(config=advice[advice.index("tokens:") :]).start()
    cli("cluster", "--server", server.address, env={"ERRSIFT_TOKEN": token})
    assert server.reload(token_config("root"))
    cli("cluster", "--server", server.address, env={"ERRSIFT_TOKEN": token}, code=1)
    assert fetch(server, "/metrics", headers=bearer(token)).status == 401
    assert token not in server.log()


@pytest.mark.parametrize("flag", ["--listen", "--http-listen"])
def test_listening_beyond_loopback_needs_tokens_or_insecure(
    new_server: NewServer, flag: str
) -> None:
    assert "--insecure" in new_server(flag, "0.0.0.0:0").failed_start()
    subprocess.run(new_server(flag, "0.0.0.0:0", "--insecure", "--check").command(), check=True)
    guarded = new_server(flag, "0.0.0.0:0", config=token_config("root")).start()
    assert not guarded.reload("tokens: []")


def test_other_web_sites_can_neither_read_nor_write(new_server: NewServer) -> None:
    server = new_server(config="http: {hosts: [errsift.test]}").start()
    own = f"http://{server.http_address}"
    rebound = {"Host": "other.test", "Origin": "http://other.test", "Sec-Fetch-Site": "same-origin"}
    for path, body in http_routes(server).items():
        for headers in [
            {"Origin": "http://other.test"},
            {"Origin": "null"},
            {"Origin": "http://127.0.0.1:1"},
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
            {"Host": "other.test"},
            {"Host": "127.0.0.1.other.test"},
            rebound,
        ]:
            reply = fetch(server, path, body, headers)
            assert reply.status == 403, (path, headers)
            assert "Access-Control-Allow-Origin" not in reply.headers
    assert server.client.call("ListTenants")["tenants"] == []
    for headers in [
        {"Origin": own},
        {"Origin": own, "Sec-Fetch-Site": "same-origin"},
        {"Host": "localhost:7734"},
        {"Host": "[::1]:7734"},
        {"Host": "errsift.test", "Origin": "http://errsift.test"},
    ]:
        assert fetch(server, API + "ClusterWindow", {}, headers).status == 200, headers


@pytest.fixture(scope="module")
def keys(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """NAME.pem and NAME.key for an authority, its server and client, and a self-signed stranger."""
    folder = tmp_path_factory.mktemp("keys")
    signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1"
    for name, options in ("ca", ""), ("stranger", ""), ("server", signed), ("client", signed):
        request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
        arguments = f"{request} -keyout {name}.key -out {name}.pem {options}".split()
        subprocess.run([need("openssl"), *arguments], cwd=folder, check=True, capture_output=True)
    return folder


def ports_open_to(server: Server, keys: Path, identity: str | None) -> list[bool]:
    """Whether gRPC and HTTP answer a client with this certificate, "" for none, or with no TLS."""
    context = credentials = None
    if identity is not None:
        own = [keys / f"{identity}.key", keys / f"{identity}.pem"] if identity else []
        credentials = grpc.ssl_channel_credentials(*map(Path.read_bytes, [keys / "ca.pem", *own]))
        context = ssl.create_default_context(cafile=keys / "ca.pem")
        if own:
            context.load_cert_chain(own[1], own[0])
    client = Client(server.address, credentials=credentials)
    by_grpc = grpc_verdict(client, API + "ListTenants", b"", {}) == "let in"
    client.channel.close()
    try:
        return [by_grpc, fetch(server, "/v1/ingest", b"x\n" * 50_000, tls=context).status == 200]
    except OSError:
        return [by_grpc, False]


@pytest.mark.parametrize("mutual", [False, True])
def test_tls_covers_both_ports(new_server: NewServer, keys: Path, mutual: bool) -> None:
    tls = {"certificate": f"{keys}/server.pem", "key": f"{keys}/server.key"}
    tls |= {"client_ca": f"{keys}/ca.pem"} if mutual else {}
    server = new_server(config=json.dumps({"tls": tls})).start()
    for identity, welcome in (
        (None, False),
        ("", not mutual),
        ("stranger", not mutual),
        ("client", True),
    ):
        assert ports_open_to(server, keys, identity) == [welcome] * 2, identity
    own = ["--tls-cert", keys / "client.pem", "--tls-key", keys / "client.key"] if mutual else []
    cli("tenants", "--server", server.address, "--tls-ca", keys / "ca.pem", *own)


def test_a_key_that_is_not_the_certificates_stops_the_start(
    new_server: NewServer, keys: Path
) -> None:
    config = f"tls: {{certificate: {keys}/server.pem, key: {keys}/client.key}}"
    assert "the tls files are unusable" in new_server(config=config).failed_start()
