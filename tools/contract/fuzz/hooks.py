"""What is done to each generated case before it is sent. Schemathesis judges a changed case anew."""

import copy
import os
import re
import uuid
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

import schemathesis
from schemathesis import AuthContext, Case, HookContext, Response, SerializationContext

from contract.fuzz.bodies import Json, mend
from contract.fuzz.targets import API_KEY, RECEIVER_URL, aim, fill_in_ids
from contract.sandbox import DEMO_ADMIN_TOKEN, open_account

KEY_HEADER = "Idempotency-Key"
KEY_FIELDS = ["idempotencyKey", "externalId"]
MAX_WAIT_SECONDS = 600

# Faults get an account of their own, or they would hit the calls that make other cases' targets.
FAULTS_ACCOUNT: dict[str, str] = open_account()
OWN_ACCOUNTS = [FAULTS_ACCOUNT["id"], os.environ["FUZZ_ACCOUNT_ID"]]


@schemathesis.auth(refresh_interval=None)
class Credentials:
    def get(self, case: Case[Any], context: AuthContext) -> str:
        tokens = {"accounts": DEMO_ADMIN_TOKEN, "faults": FAULTS_ACCOUNT["apiKey"]}
        return tokens.get(case.path.split("/")[1], API_KEY)

    def set(self, case: Case[Any], data: str, context: AuthContext) -> None:
        scheme = case.operation.schema.raw_schema["components"]["securitySchemes"]["apiKey"]
        if scheme["type"] == "apiKey":
            case.headers[scheme["name"]] = data
        else:
            case.headers["Authorization"] = f"Bearer {data}"


@schemathesis.serializer("application/x-www-form-urlencoded")
def nested_form(context: SerializationContext, body: Json) -> bytes:
    """Schemathesis would send only the names inside a nested object."""
    return body if isinstance(body, bytes) else urlencode(list(pairs("", body)), errors="replace").encode()


def pairs(key: str, value: Json) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from pairs(f"{key}[{name}]" if key else str(name), item)
    elif value is not None:
        yield key, str(value)


@schemathesis.hook
def filter_headers(context: HookContext, headers: dict[str, Any] | None) -> bool:
    """Random values in these make a message that is not HTTP, which never reaches an API."""
    return not {"content-length", "transfer-encoding"} & {name.lower() for name in headers or {}}


@schemathesis.hook
def before_call(context: HookContext, case: Case[Any], kwargs: dict[str, Any]) -> None:
    document = case.operation.schema.raw_schema
    operation = document["paths"][case.operation.path][case.operation.method]
    # Schemathesis shares parts of a body between its cases.
    body = copy.deepcopy(case.body) if isinstance(case.body, dict | list) else case.body
    if "requestBody" in operation:
        [media] = operation["requestBody"]["content"].values()
        mend(body, media["schema"], document["components"])
    if isinstance(body, dict):
        fill_in_ids(body)
    # A case with a wrong credential would pass for a valid one if its headers were judged anew.
    if any(API_KEY in str(value) for value in case.headers.values()):
        mend_key(case, body if isinstance(body, dict) else {}, operation["description"])
    # ALL-8: a saved file's line ending changes nothing, so a blank body is none and not a malformed one.
    if isinstance(body, bytes) and not body.strip():
        body = b"{"
    if (body := pinned(body)) != case.body:
        case.body = body

    # A sequence follows its own ids, except that it may not delete the run's accounts.
    in_sequence = case.meta is not None and case.meta.phase.name.value == "stateful"
    if not in_sequence or case.path_parameters.get("id") in OWN_ACCOUNTS:
        aim(operation["operationId"], case.path_parameters)
    skip_the_wait(case)


@schemathesis.hook
def after_call(context: HookContext, case: Case[Any], response: Response) -> None:
    if 200 <= response.status_code < 300:
        with open(os.environ["FUZZ_SUCCESSES"], "a") as successes:
            print(case.operation.definition.raw["operationId"], file=successes)


def pinned(value: Json, name: str = "") -> Json:
    """No generated URL is ever called: whatever could be one becomes our receiver's."""
    if isinstance(value, dict):
        return {key: pinned(item, key) for key, item in value.items()}
    if isinstance(value, list):
        return [pinned(item, name) for item in value]
    if isinstance(value, bytes) and b"webhook" in value:
        return b"{"
    # A URL needs a colon after its scheme. Without one, it is left to be refused.
    if isinstance(value, str) and ":" in value and name.lower().endswith("url"):
        return RECEIVER_URL
    return value


def mend_key(case: Case[Any], body: dict[str, Json], description: str) -> None:
    """The providers document key rules that JSON Schema cannot state."""
    # MP-5: all routes share their keys, so one that the generator repeats would only ever get a 409.
    if re.fullmatch(r"[!-~]{1,128}", str(case.headers.get("X-Idempotency-Key", ""))):
        case.headers["X-Idempotency-Key"] = str(uuid.uuid4())
    field = next((name for name in KEY_FIELDS if f"`{name}`" in description), None)
    for place, name in [(case.headers, KEY_HEADER), (body, field)]:
        if name and isinstance(key := place.get(name), str):
            if "(IN-" in description:
                # IN-1: a key is trimmed before its length is judged.
                place[name] = key.strip()
            elif not key.strip():
                # CH-1, PX-1: a blank key is no key.
                del place[name]

    # IN-8, IN-10, PX-1: a key is required, in either of two places. PX-3: if in both, they must agree.
    if field and any(parameter.name == KEY_HEADER for parameter in case.operation.headers):
        if body.get(field) is None and KEY_HEADER not in case.headers:
            case.headers[KEY_HEADER] = str(uuid.uuid4())
        elif isinstance(body.get(field), str) and KEY_HEADER in case.headers:
            # Keep the one that this case made wrong on purpose.
            if is_header_wrong(case):
                del body[field]
            else:
                del case.headers[KEY_HEADER]


def is_header_wrong(case: Case[Any]) -> bool:
    components = case.meta.components if case.meta else {}
    return any(place.value == "header" and part.mode.is_negative for place, part in components.items())


def skip_the_wait(case: Case[Any]) -> None:
    """No fault fires here, so a valid `wait` would last its whole length."""
    wait = str(case.query.get("wait")).strip("[]'")
    if wait.isascii() and wait.isdigit() and int(wait) <= MAX_WAIT_SECONDS:
        case.query["wait"] = 0
