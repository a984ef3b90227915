#!/bin/sh
# Prints 0.1.0.sql: the rows that release 0.1.0 stores for a client whose verdict turns on each kind of
# fact, with that release's findings in the first line. It needs that `umavez`, curl and jq on PATH.
set -eu
data=$(mktemp -d)
umavez serve --listen 127.0.0.1:0 --data-dir "$data/db" >"$data/out" 2>/dev/null &
gateway=$!
trap 'kill $gateway; wait $gateway; rm -rf "$data"' EXIT
until url=$(sed -n 's/^listening on //p' "$data/out") && [ -n "$url" ]; do sleep 0.1; done

get() { route=$1; shift; curl -s "$url$route" -H 'Authorization: Bearer sk_test_judged' "$@" || true; }
post() { get "$1" -H "Idempotency-Key: ${3:-}" --json "$2"; }
arm() { post /sandbox/v1/faults '{"kind": "'"$1"'"'"${2:-}"'}'; }
buyer='{"name": "Cliente Teste", "document": "12345678909"}'
intent() { post /api/v1/paymentintents '{"amount": '"$1"', "paymentMethod": "Pix", "customer": '"$buyer"', "reference": "'"$2"'"}' "$3"; }
pix() { post /pix/v1/transactions '{"amount": '"$1"', "payer": '"$buyer"'}' "$2"; }
withdraw() { post /api/v1/withdrawals '{"amount": 9000000, "pixKey": "'"$1"'@example.com"}' "$2"; }
transfer() { post /pix/v1/transfers '{"amount": 3, "destination": {"type": "pix_key", "value": "reconcile@umavez.test"}}' "$1"; }
{
    curl -sSf "$url/sandbox/v1/accounts" -H 'Authorization: Bearer admin_test_demo' \
        --json '{"apiKey": "sk_test_judged", "clockFrozen": true}'
    # An empty lookup allows a new key, unless it asked for something else.
    arm drop_request && intent 100 'pedido nº 7' a1 && get '/api/v1/paymentintents?limit=5&reference=pedido+n%C2%BA%207' && intent 100 'pedido nº 7' a2
    arm drop_request && intent 200 b b1 && get '/api/v1/paymentintents?reference=%FF' && get /api/v1/withdrawals && intent 200 b b2
    arm drop_request && pix 1 c-t1 && get /pix/v1/transactions/c-t1 && pix 1 c-t2
    # So does a business refusal, unless a fault made it up.
    arm drop_request && withdraw d withdrawal-d1 && withdraw d withdrawal-d1 && withdraw d withdrawal-d2
    arm drop_request && withdraw e withdrawal-e1 && arm reject ', "status": 422' && withdraw e withdrawal-e1 && withdraw e withdrawal-e2
    # A server error and an undecided answer leave the outcome unknown, and a random key is no name.
    arm fail && pix 2 f1 && pix 2 f2
    transfer g1 && transfer g2
    # A refund's key is in the wrong place, and a retry comes after the key was forgotten.
    paid=$(intent 300 h h1 | jq -r .id)
    post "/sandbox/v1/operations/$paid/settle" '{"outcome": "succeeded"}'
    post "/api/v1/paymentintents/$paid/refund-requests" '{"amount": 50}' ignored
    post /sandbox/v1/clock/advance '{"seconds": 90000}' && intent 300 h h1
} >/dev/null

echo "-- $(get /sandbox/v1/verdict | jq -c '[.findings[] | {rule, requestIds}]')"
socket=$(find "$data/db" -name postmaster.pid -exec sed -n 5p {} +)
psql --host "$socket" --username umavez --quiet postgres \
    --command "UPDATE umavez.journal SET bodies = '{\"request_headers\": [], \"request_bytes\": 0, \"response_bytes\": 0}'"
pg_dump --host "$socket" --username umavez --data-only --inserts --on-conflict-do-nothing postgres \
    --table umavez.accounts --table umavez.journal --table umavez.resources | grep '^INSERT'
