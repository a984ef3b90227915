"""The compose files, as Compose itself resolves them."""

import json
import os
import re
import shutil
import subprocess
import urllib.request

from contract.sandbox import ROOT

COMPOSE = ["docker-compose"] if shutil.which("docker-compose") else ["docker", "compose"]
EXAMPLE = ROOT / "examples/test-suite"

# The file fixes the first two, and the rest are about places inside the container.
NOT_PASSED = {"UMAVEZ_DATABASE_URL", "UMAVEZ_LISTEN", "UMAVEZ_DATA_DIR", "UMAVEZ_EPHEMERAL", "UMAVEZ_TLS_DIR"}


def config(*options):
    env = {name: os.environ[name] for name in ["PATH", "HOME"]}
    return json.loads(subprocess.check_output([*COMPOSE, *options, "config", "--format", "json"], env=env))


def team(env_file=os.devnull):
    return config("--file", ROOT / "docker-compose.yml", "--env-file", env_file, "--profile", "team")


def gateways(stack):
    return [stack["services"][name] for name in ["gateway", "gateway-2"]]


def test_every_option_of_serve_passes_from_the_env_file_to_both_gateways(tmp_path):
    options = set(re.findall(r"\[env: (\w+)", subprocess.check_output(["umavez", "serve", "--help"], text=True)))
    assert options > NOT_PASSED
    given = {name: f"own-{name}" for name in options | {"UMAVEZ_LOG"}}
    (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in given.items()))
    for gateway in gateways(team(tmp_path / ".env")):
        passed = {name for name, value in gateway["environment"].items() if value == given[name]}
        assert passed == given.keys() - NOT_PASSED


def test_both_gateways_run_one_image_that_up_builds_once_and_anew():
    first, second = gateways(team())
    assert first["image"] == second["image"]
    assert (first["pull_policy"], second["pull_policy"], "build" in second) == ("build", "never", False)


def test_every_service_comes_back_caps_its_log_and_stays_on_loopback():
    for service in team()["services"].values():
        assert service["restart"] == "unless-stopped"
        assert service["logging"]["options"].keys() == {"max-size", "max-file"}
        assert all(port["host_ip"] == "127.0.0.1" for port in service.get("ports", []))


def test_whatever_is_waited_for_has_its_health_check_in_the_file():
    for services in [team()["services"], config("--file", EXAMPLE / "compose.yml")["services"]]:
        waits = [each for service in services.values() for each in service.get("depends_on", {}).items()]
        checked = [services[name] for name, wait in waits if wait["condition"] == "service_healthy"]
        assert checked and all("healthcheck" in service for service in checked)


def test_the_volume_of_the_first_release_still_opens():
    stack = team()
    database = stack["services"]["postgres"]
    (volume,) = database["volumes"]
    assert (stack["volumes"][volume["source"]]["name"], volume["target"]) == ("umavez_data", "/var/lib/postgresql/data")
    assert database["image"].endswith("postgres:17")


def test_the_example_is_the_application_and_the_image_and_takes_no_fixed_port():
    services = config("--file", EXAMPLE / "compose.yml")["services"]
    assert services.keys() == {"app", "umavez"}
    assert [(port["host_ip"], port.get("published")) for port in services["umavez"]["ports"]] == [("127.0.0.1", None)]


def test_the_example_has_an_alias_for_every_providers_name():
    stack = config("--file", EXAMPLE / "compose.yml", "--file", EXAMPLE / "compose.hosts.yml")
    with urllib.request.urlopen(f"{os.environ['UMAVEZ_URL']}/profiles.json") as profiles:
        names = {name for profile in json.load(profiles) for name in profile["hosts"]}
    assert names <= set(stack["services"]["umavez"]["networks"]["default"]["aliases"])
