#!/bin/sh
# Prints a dump of a database that holds one of everything. At a release that changes what is stored,
# save it here as VERSION.sql and add it to mod.rs. It needs `umavez`, curl and jq on PATH.
set -eu
data=$(mktemp -d)
umavez serve --listen 127.0.0.1:0 --data-dir "$data/db" >"$data/out" 2>/dev/null &
gateway=$!
trap 'kill $gateway; wait $gateway; rm -rf "$data"' EXIT
until url=$(sed -n 's/^listening on //p' "$data/out") && [ -n "$url" ]; do sleep 0.1; done

post() {
    curl -sSf "$url$1" -H 'api_key: sk_test_stored' -H 'Authorization: Bearer sk_test_stored' \
        -H "Idempotency-Key: ${3:-}" --json "$2"
}
buyer='{"name": "Cliente Teste", "document": "12345678909"}'
card='{"number": "4242424242424242", "holderName": "CLIENTE TESTE", "expMonth": 12, "expYear": 2099, "cvv": "123"}'
to='{"type": "pix_key", "value": "loja@example.com"}'
{
    curl -sSf "$url/sandbox/v1/accounts" -H 'Authorization: Bearer admin_test_demo' \
        --json '{"apiKey": "sk_test_stored", "clockFrozen": true}'
    post /v1/charges '{"amount": 300, "customer": '"$buyer"', "payments": [{"method": "boleto", "amount": 300}]}' \
        00000000-0000-4000-8000-000000000001
    token=$(post /api/v1/card-tokens "$card" stored-card | jq .id)
    post /api/v1/three-ds-sessions '{"cardToken": '"$token"', "amount": 1000}'
    intent='{"amount": 1000, "paymentMethod": "CreditCard", "cardToken": '"$token"', "customer": '"$buyer"'}'
    id=$(post /api/v1/paymentintents "$intent" stored-intent | jq -r .id)
    post "/api/v1/paymentintents/$id/refund-requests" '{"amount": 400}'
    post /api/v1/withdrawals '{"amount": 500, "pixKey": "fail@umavez.test"}' stored-withdrawal
    post /pix/v1/transactions '{"amount": 7, "payer": '"$buyer"', "split": [{"recipient": "loja@example.com", "percentage": 10}]}' stored-pix
    post /sandbox/v1/faults '{"kind": "crash"}'
    post /pix/v1/transfers '{"amount": 2, "destination": '"$to"'}' stored-abandoned 2>/dev/null || true
    post /sandbox/v1/faults '{"kind": "reject", "path": "/pix/v1/transfers", "status": 429}'
} >/dev/null

socket=$(find "$data/db" -name postmaster.pid -exec sed -n 5p {} +)
pg_dump --host "$socket" --username umavez --schema umavez --no-owner --inserts postgres | grep -v '^\(--.*\|\\.*restrict .*\|\)$'
