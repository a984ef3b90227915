"""`make contract`: runs the tests of the rules against a running gateway, and reports by rule."""

import os
import re
import subprocess
import sys
import urllib.error
import urllib.request
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from contract.sandbox import DEMO_ADMIN_TOKEN, REPORTS, ROOT

RESULT = re.compile(r"^test (\w+::\w+::(all|ch|in|px|str|mp)_(\d+)_\S+) \.\.\. (\w+)$", re.MULTILINE)
FAILURE = re.compile(r"^---- (\S+) stdout ----\n(.*?)(?=^---- |^failures:$)", re.MULTILINE | re.DOTALL)
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass
class Test:
    name: str
    failure: str | None


def require_gateway(url: str, token: str) -> None:
    """One clear message, where each test would otherwise fail by itself."""
    try:
        headers = {"Authorization": f"Bearer {token}"}
        request = urllib.request.Request(f"{url}/sandbox/v1/accounts?limit=1", headers=headers)
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=10).close()
    except urllib.error.HTTPError as error:
        advice = "URL must be the gateway's address, with no API prefix, and ADMIN_TOKEN its admin token."
        sys.exit(f"{url} answered {error.code}: {error.read(500).decode(errors='replace')}\n{advice}")
    except (OSError, ValueError) as error:
        sys.exit(f"No gateway answers at {url} ({error}).\nStart one, or set URL, such as URL=http://localhost:8080.")


def run_tests(url: str, token: str) -> tuple[int, str]:
    command = ["cargo", "test", "--locked", "--workspace", "--test", "blackbox", "--", "--color=never"]
    environment = os.environ | {
        "UMAVEZ_CONTRACT_URL": url,
        "UMAVEZ_CONTRACT_ADMIN_TOKEN": token,
        "RUST_TEST_NOCAPTURE": "0",
    }
    done = subprocess.run(
        [*command, "--skip=documented_rules::", "rules::", "::str_", "::mp_"],
        cwd=ROOT,
        env=environment,
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    return done.returncode, done.stdout


def by_rule(output: str) -> dict[str, list[Test]]:
    failures = dict(FAILURE.findall(output))
    rules = defaultdict(list)
    for name, family, number, result in sorted(RESULT.findall(output), key=lambda row: (row[1], int(row[2]), row[0])):
        failure = None if result == "ok" else failures.get(name, result).strip()
        rules[f"{family.upper()}-{int(number)}"].append(Test(name, failure))
    return rules


def write_junit(rules: dict[str, list[Test]], path: Path) -> None:
    suites = ElementTree.Element("testsuites", name="umavez contract")
    for rule, tests in rules.items():
        failures = sum(test.failure is not None for test in tests)
        suite = ElementTree.SubElement(suites, "testsuite", name=rule, tests=str(len(tests)), failures=str(failures))
        for test in tests:
            case = ElementTree.SubElement(suite, "testcase", classname=rule, name=test.name)
            if test.failure is not None:
                ElementTree.SubElement(case, "failure").text = NOT_IN_XML.sub("?", test.failure)
    ElementTree.indent(suites)
    path.parent.mkdir(parents=True, exist_ok=True)
    ElementTree.ElementTree(suites).write(path, encoding="utf-8", xml_declaration=True)


def main() -> int:
    url = (os.environ.get("URL") or os.environ.get("UMAVEZ_URL", "http://localhost:8080")).rstrip("/")
    token = os.environ.get("ADMIN_TOKEN") or os.environ.get("UMAVEZ_ADMIN_TOKEN", DEMO_ADMIN_TOKEN)
    junit = Path(os.environ.get("JUNIT", REPORTS / "contract.xml"))
    require_gateway(url, token)
    status, output = run_tests(url, token)
    rules = by_rule(output)
    if not rules or "test result:" not in output:
        sys.exit(f"{output}\nThe rule tests did not run to their end.")

    broken = {rule: [test for test in tests if test.failure is not None] for rule, tests in rules.items()}
    for rule, tests in broken.items():
        for test in tests:
            print(f"---- {rule}: {test.name}\n{test.failure}\n")
    for rule, tests in rules.items():
        print(f"{rule:<7} {'FAIL' if broken[rule] else 'pass'}  {len(tests) - len(broken[rule])}/{len(tests)}")
    write_junit(rules, junit)
    print(f"{sum(not tests for tests in broken.values())} of {len(rules)} rules hold at {url}. JUnit: {junit}")
    if status != 0 and not any(broken.values()):
        print(f"A test that names no rule failed:\n{output}")
    return status


if __name__ == "__main__":
    sys.exit(main())
