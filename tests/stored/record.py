"""Records what a release stores, and what it answers about it, for upgrade.rs.

    PYTHONPATH=tests python3 -m stored.record BINARY VERSION

It writes VERSION-whole.sql.gz and VERSION-whole.json.gz beside itself. Run it at a release that changes what is
stored, and add the version to upgrade.rs.
"""

import gzip
import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from bench.stack import ADMIN_TOKEN, Database, fresh_stack
from stored import history, providers
from stored.shop import API_KEY, CONTROL, Json, Shop

LISTS = {
    "/v1/charges": ["pending", "partially_paid", "paid", "refunded", "canceled"],
    "/api/v1/paymentintents": ["Processing", "RequiresAction", "Succeeded", "Failed", "Canceled"],
    "/api/v1/refund-requests": ["Processing", "Succeeded", "Failed"],
    "/api/v1/withdrawals": ["Processing", "Succeeded", "Failed"],
    "/pix/v1/transactions": ["pending", "approved", "cancelled", "failed"],
}
LOOKUPS = {
    "charge": "/v1/charges",
    "transaction": "/v1/transactions",
    "payment_intent": "/api/v1/paymentintents",
    "withdrawal": "/api/v1/withdrawals",
    "pix_charge": "/pix/v1/transactions",
    "pix_transfer": "/pix/v1/transactions",
}

# While this trigger exists, no worker can take a job.
STOP_WORKERS = """
CREATE FUNCTION public.skip() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END';
CREATE TRIGGER no_takers BEFORE UPDATE ON jobs FOR EACH ROW WHEN (NEW.fence IS NOT NULL) EXECUTE FUNCTION public.skip()
"""


class Receiver(BaseHTTPRequestHandler):
    is_mended = False

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(500 if self.path.endswith("/down") and not self.is_mended else 200)
        self.end_headers()

    def log_message(self, format: str, *args: object) -> None:
        pass


def control_paths(shop: Shop) -> list[str]:
    paths = ["account", "operations", "operations?limit=7", "ledger", "events", "faults", "requests", "evidence"]
    paths += [f"operations?kind={kind}" for kind in [*LOOKUPS, "refund"]]
    paths += [f"operations?reference={history.REFERENCE}", "requests?key=pix-mismatch"]
    paths += [f"faults/{fault['id']}" for fault in shop.get(f"{CONTROL}/faults")["data"]]
    paths += [f"requests?operationId={each['id']}" for each in shop.operations()[::10]]
    paths += [f"operations?limit=7&cursor={shop.operations()[6]['id']}"]
    return [f"{CONTROL}/{path}" for path in paths]


def profile_paths(shop: Shop) -> list[str]:
    paths = ["/api/v1/balance", "/pix/v1/balance", "/api/v1/card-tokens?limit=100"]
    paths += [f"/api/v1/card-tokens/{token}" for token in shop.tokens.values()]
    for path, statuses in LISTS.items():
        paths += [f"{path}?limit=100", f"{path}?limit=3", f"{path}?reference={history.REFERENCE}"]
        paths += [f"{path}?limit=100&status={status}" for status in statuses]
    for each in shop.operations():
        if each["profile"] in ("stripe", "mercadopago"):
            continue
        if (each["kind"], each["profile"]) == ("refund", "intents"):
            paths.append(f"/api/v1/refund-requests/{each['id']}")
        elif each["kind"] != "refund":
            paths.append(f"{LOOKUPS[each['kind']]}/{each['id']}")
    paths += providers.lookup_paths(shop)
    return paths + [f"/pix/v1/transactions/{sent['key']}" for sent in shop.keyed if sent["path"].startswith("/pix")]


def dump(database: Database) -> str:
    sql = database.run("pg_dump", "--schema=umavez", "--no-owner")
    return re.sub(r"^(--.*|\\(un)?restrict .*|CREATE TRIGGER no_takers .*|)\n", "", sql, flags=re.MULTILINE)


def record(binary: Path, receiver_url: str) -> tuple[str, Json]:
    with fresh_stack(binary) as (gateway, database):
        gateway.call(f"{CONTROL}/accounts", ADMIN_TOKEN, {"apiKey": API_KEY, "clockFrozen": True, "feeBps": 150})
        shop = Shop(gateway.url, receiver_url)
        history.play(shop, stop_workers=lambda: database.query(STOP_WORKERS))
        sql = dump(database)
        database.query("DROP FUNCTION public.skip CASCADE")

        # The control API comes first, because a profile journals even its lookups.
        answers: Json = {
            "publicUrl": gateway.url.replace("127.0.0.1", "localhost"),
            "receiverUrl": receiver_url,
            "accounts": gateway.call(f"{CONTROL}/accounts", ADMIN_TOKEN),
            "verdict": shop.get(f"{CONTROL}/verdict"),
            "lookups": [
                shop.exchange({"path": path}) for each in (control_paths, profile_paths) for path in each(shop)
            ],
            "replays": [shop.exchange(request) for request in shop.keyed],
        }
        Receiver.is_mended = True
        shop.advance(30)
        answers["sequels"] = [shop.exchange(request) | {"answer": None} for request in shop.sequels]
        shop.advance(30 * history.DAY)
        fields = ["kind", "amountCents", "status", "standing"]
        answers["ending"] = [{field: each[field] for field in fields} for each in shop.operations()]
        answers["balanceCents"] = shop.get(f"{CONTROL}/account")["balanceCents"]
        return sql, answers


def main() -> None:
    binary, version = sys.argv[1:]
    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        sql, answers = record(Path(binary), f"http://127.0.0.1:{server.server_port}/webhooks")
    for suffix, text in [("sql", sql), ("json", json.dumps(answers, indent=1))]:
        Path(__file__).with_name(f"{version}-whole.{suffix}.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main()
