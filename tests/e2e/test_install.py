"""The installed programs and library, the packages, and the files in deploy/.

tests/install/run has the slow checks: the package in a clean root, and a fresh clone.
"""

import os
import re
import subprocess
from pathlib import Path
from typing import Any

import pytest
from harness import BIN, ROOT, Server, need

pytestmark = pytest.mark.release_only


def output(*command: object, **options: Any) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return str(done.stdout)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    prefix = tmp_path_factory.mktemp("prefix")
    output("cmake", "--install", BIN.parent, "--prefix", prefix)
    return prefix


def test_the_quickstart_prints_the_samples_categories() -> None:
    table = output(ROOT / "deploy/quickstart", cwd="/")
    assert table.startswith("256 records in 8 categories")


def test_installed_programs_have_a_version_and_a_manual(prefix: Path) -> None:
    for program, words in ("errsift", "ERRSIFT TENANTS DELETE"), ("errsiftd", "--data-dir"):
        version = output(prefix / "bin" / program, "--version", cwd="/")
        assert re.fullmatch(rf"{program} \d+\.\d+\.\d+\n", version)
        (page,) = prefix.glob(f"share/man/*/{program}.?.gz")
        assert words in output(need("man"), "--local-file", page)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("errsift clu", "cluster"),
        ("errsift cluster --thr", "--threads"),
        ("errsift label --profile p", "paper"),
        ("errsiftd --in-", "--in-memory"),
    ],
)
def test_completion(prefix: Path, typed: str, offered: str) -> None:
    script = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _errsift; echo "${COMPREPLY[@]}"'
    )
    path = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}"}
    completion = prefix / "share/bash-completion/completions/errsift"
    assert output("bash", "-c", script, completion, *typed.split(), env=path).split() == [offered]


@pytest.mark.parametrize("way", ["find_package", "FetchContent"])
def test_an_outside_program_builds_on_the_library(
    prefix: Path, tmp_path: Path, server: Server, way: str
) -> None:
    source = (
        f"-DCMAKE_PREFIX_PATH={prefix}" if way == "find_package" else f"-DERRSIFT_GIT=file://{ROOT}"
    )
    build = tmp_path / "build"
    output("cmake", "-G", "Ninja", "-S", ROOT / "examples/cpp", "-B", build, source)
    output("cmake", "--build", build, "--parallel", 2)
    assert output(build / "glog_service", server.address, input="it broke\n").startswith("1 sent")


def test_the_package_names_its_dependencies(tmp_path: Path) -> None:
    output("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("errsift_*.deb")
    depends = {
        entry.split()[0] for entry in output("dpkg-deb", "-f", package, "Depends").split(",")
    }
    assert {"libpq5", "libsqlite3-0", "libarchive13", "tzdata"} <= depends
    assert not [name for name in depends if name.endswith("-dev")]
    contents = output("dpkg-deb", "--contents", package)
    assert "/systemd/system/errsiftd.service" in contents
    assert "/usr/lib/errsift/libstdc++.so.6" in contents


@pytest.mark.parametrize(
    ("file", "words"),
    [("compose.yaml", "read_only: true"), ("compose.cluster.yaml", "replicas: 3")],
)
def test_compose_files_are_valid(file: str, words: str) -> None:
    command = [need("docker-compose"), "--file", ROOT / "deploy/container" / file, "config"]
    assert words in output(*command, env={**os.environ, "POSTGRES_PASSWORD": "made-up"})


@pytest.mark.parametrize(
    ("folder", "words"), [("single", "claimName: errsift"), ("cluster", "replicas: 3")]
)
def test_kubernetes_manifests_build(folder: str, words: str) -> None:
    manifests = output(need("kubectl"), "kustomize", ROOT / "deploy/kubernetes" / folder)
    assert all(part in manifests for part in (words, "/readyz", "secretName: errsift"))


def test_the_alert_rules_are_valid() -> None:
    assert "SUCCESS" in output(
        need("promtool"), "check", "rules", ROOT / "deploy/prometheus-alerts.yaml"
    )
