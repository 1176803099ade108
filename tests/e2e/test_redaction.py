"""No secret reaches a reply, the server's log or the disk. Every secret here is made up."""

import base64
import json
import re
from collections.abc import Callable
from pathlib import Path

import pytest
from harness import Server, cli

# Most secrets have no digit, so masking values would not remove them from a template by chance.
MESSAGES = [
    "login failed password=zzsecretone for this account",
    "login refused, password: zzsecrettwo",
    'signup rejected {"password":"zzsecretthree and zzsecretfour","plan":"basic"}',
    'charge failed {"error":"bad api_key=zzsecretfive given"}',
    r'relay failed {"body":"{\"client_secret\":\"zzsecretsix\"}"}',
    "upstream refused Authorization: Bearer zzsecretseven",
    "upstream forgot Cookie: sid=zzsecreteight; theme=dark",
    "cannot verify eyJhbGciOiJub25lIn0.zzsecretnine.zzsecretten today",
    "dial postgres://app:zzsecreteleven@db/shop failed",
    "open app:zzsecrettwelve@tcp(db)/shop failed",
    "command died: deploy --password zzsecretthirteen --force",
    "command hung: mysql -u root -pzzsecretfourteen shop",
    "mail to zzsecretfifteen@example.org bounced",
    "redirect lost next=%2Fin%3Faccess_token%3Dzzsecretsixteen",
    "colours \x1b[36mpassword\x1b[0m=\x1b[1mzzsecretseventeen\x1b[0m rejected",
    "bad key -----BEGIN PRIVATE KEY-----\nzzsecreteighteen\n-----END PRIVATE KEY-----",
    "vendor refused ghp_0000zzsecretnineteen at once",
    "vendor dropped sk-00000000000000000000-zzsecrettwenty-0000 at once",
    "wrong password 'zzsecretquoted' given",
    "the password is a1-zzsecretdashed today",
    "call to https://h/x?password=1,zzsecretcomma failed",
    "bad setting db1_password: zzsecretkeyed",
    "env dump S3_SECRET_KEY=zzsecretenv ended",
    "command lost: mysql -uroot -pa1!zzsecretglued shop",
    "lookup /users/zzsecretescaped%40example.com failed",
    "card 4111 1111 1111 1111 declined",
    "card 5555555555554444 blocked",
    "door refused badge zzsecretbadge",
    "gate refused ticket 77 zzsecretticket",
]
# Of services and releases. The last is no secret.
NAMES = [
    "postgres://app:zzsecretname@db/shop",
    "app:zzsecretdsn@tcp(db)/shop",
    "ghp_0000zzsecretvendor",
    "orders@db.example.org",
]
PATTERNS = r"['badge (\w+)', 'ticket \d{2} (\w+)']"
SECRET = re.compile(rb"zzsecret\w*|4111 1111|5555555555554444")


def config(profile: str) -> str:
    return f"defaults: {{profile: {profile}, redaction: {{patterns: {PATTERNS}}}}}"


@pytest.mark.parametrize("profile", ["default", "paper"])
def test_the_server_keeps_and_tells_no_secret(
    new_server: Callable[..., Server], profile: str
) -> None:
    server = new_server(config=config(profile)).start()
    lines = [f"[ERROR][2026-03-01 10:00:00][shop] {message}" for message in MESSAGES]
    chunk = "".join(json.dumps({"message": message}) + "\n" for message in MESSAGES).encode()
    replies = [
        server.client.call("IngestLogs", lines=lines),
        server.client.call("IngestLogs", records=[{"message": text} for text in MESSAGES]),
        server.client.call("IngestLogs", chunk=chunk),
        server.client.call("MatchLogs", lines=lines),
    ]
    named = [{"message": "lost", "service": name, "release": name} for name in NAMES]
    calls = [{"caller": name, "callee": "web", "requests": 1} for name in NAMES]
    server.client.call("IngestLogs", records=named)
    server.client.call("IngestCalls", calls=calls)
    window = server.client.call("ClusterWindow")
    assert int(window["totalCount"]) == 3 * len(MESSAGES) + len(NAMES)
    replies += [server.client.call("ShowCategory", id=c["id"]) for c in window["categories"]]
    encoded = [base64.b64encode(line.encode()).decode() for line in lines]
    replies += [server.client.call("ExplainMessage", message=line) for line in encoded]
    _, near_names = server.client.refusal("LocateRootCause", entry="db")
    assert "app:<redacted>@tcp(db)/shop" in near_names and NAMES[-1] in near_names
    told = json.dumps([window, near_names, *replies]).encode()
    assert NAMES[-1] in json.dumps(window)
    assert b"login failed password=<redacted> for this account" in told
    assert SECRET.findall(told) == []

    def stored() -> bytes:
        return b"".join(path.read_bytes() for path in server.data_dir.rglob("*") if path.is_file())

    kept = stored()  # with the write-ahead log, which a clean stop folds in
    server.stop()
    kept += stored()
    assert b"password=<redacted>" in kept, "the store is not plain text, so this test is blind"
    assert SECRET.findall(kept + server.log().encode()) == []


def test_the_cli_prints_no_secret(tmp_path: Path) -> None:
    log, settings = tmp_path / "app.log", tmp_path / "errsift.yaml"
    log.write_text("".join(json.dumps({"message": message}) + "\n" for message in MESSAGES))
    settings.write_text(config("default"))
    for flags in ([], ["--json"]):
        done = cli("cluster", log, "--config", settings, *flags)
        assert b"login failed" in done.stdout
        assert SECRET.findall(done.stdout + done.stderr) == []


def test_a_secret_on_the_border_of_a_cut_sample_is_hidden(server: Server) -> None:
    for inside in range(1, 30, 4):
        message = "word " * 4000
        message = message[: 16384 - inside - 1] + " zzsecretborder@example.org and more"
        server.client.call("IngestLogs", tenant=f"t{inside}", records=[{"message": message}])
        (category,) = server.client.call("ClusterWindow", tenant=f"t{inside}")["categories"]
        assert len(category["sample"]) > 15_000
        assert "zz" not in category["sample"]
