"""`make schemathesis`: each document on an account of its own. Arguments go to `schemathesis run`."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from contract.sandbox import REPORTS, ROOT, call, open_account, receiver

# These providers answer 400 where a business rule refuses a well-formed request.
REFUSING_WITH_400 = {"stripe", "mercadopago"}
# Both answer 404 to a wrong method. And a form has only text, so a wrong type is often a right value.
WRONG_METHOD = "unsupported_method,allow_header_conformance"
SKIPPED_CHECKS = {"stripe": f"{WRONG_METHOD},negative_data_rejection", "mercadopago": WRONG_METHOD}


def fuzz(name: str, receiver_url: str, folder: str) -> bool:
    account = open_account(balanceCents=10**15)
    document, successes = ROOT / "openapi" / f"{name}.json", Path(folder, name)
    definition = json.loads(document.read_text())
    options = {
        "--url": os.environ["UMAVEZ_URL"] + urlsplit(definition["servers"][0]["url"]).path,
        "--checks": "all",
        "--seed": "1",
        "--max-examples": "15" if name in REFUSING_WITH_400 else "50",
        "--report-junit-path": str(REPORTS / f"schemathesis-{name}.xml"),
    }
    if name in SKIPPED_CHECKS:
        options["--exclude-checks"] = SKIPPED_CHECKS[name]
    config = Path(folder, "schemathesis.toml")
    settings = Path(__file__).with_name(config.name).read_text()
    config.write_text(settings.replace('"422"]', '"400"]') if name in REFUSING_WITH_400 else settings)
    successes.touch()
    command = ["schemathesis", f"--config-file={config}", "run", str(document)]
    environment = os.environ | {
        "PYTHONPATH": str(ROOT / "tools"),
        "PYTHONHASHSEED": "0",
        "SCHEMATHESIS_HOOKS": "contract.fuzz.hooks",
        "FUZZ_DOCUMENT": name,
        "FUZZ_RECEIVER_URL": receiver_url,
        "FUZZ_ACCOUNT_ID": account["id"],
        "FUZZ_SUCCESSES": str(successes),
        "FUZZ_API_KEY": account["apiKey"],
    }
    arguments = [f"{option}={value}" for option, value in options.items()]
    passed = (
        subprocess.run([*command, *arguments, *sys.argv[1:]], cwd=folder, env=environment, check=False).returncode == 0
    )

    if not call(account["apiKey"], "/sandbox/v1/ledger?limit=1")["balanced"]:
        sys.exit(f"{name}: the ledger does not balance")
    urls = {event["url"] for event in call(account["apiKey"], "/sandbox/v1/events")["data"]}
    if strays := urls - {None, receiver_url}:
        sys.exit(f"{name}: webhooks escaped the receiver: {strays}")
    paths = definition["paths"].values()
    operations = {operation["operationId"] for path in paths for operation in path.values()}
    if unreached := operations - set(successes.read_text().split()):
        print(f"{name}: only refusals were tested, since no case succeeded on {sorted(unreached)}")
    return passed and not unreached


def main() -> None:
    REPORTS.mkdir(parents=True, exist_ok=True)
    names = os.environ.get("DOCUMENTS", "").split() or sorted(path.stem for path in (ROOT / "openapi").glob("*.json"))
    # Hypothesis writes to the folder that it runs in.
    with receiver() as inbox, tempfile.TemporaryDirectory() as folder:
        failed = [name for name in names if not fuzz(name, inbox.url, folder)]
    if failed:
        sys.exit(f"Schemathesis found faults in: {', '.join(failed)}")


main()
