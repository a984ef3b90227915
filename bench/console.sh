#!/usr/bin/env bash
# Times each page of the console on an account with 100,000 requests.
#
#   cargo build --release && PATH="$PWD/target/release:$PATH" bench/console.sh
#
# Ten real requests are copied in SQL (console.sql). It uses a throwaway server from Debian's pg_virtualenv.
set -euo pipefail
cd "$(dirname "$0")"
[ "${1:-}" = --inside ] || exec pg_virtualenv -t ./console.sh --inside

requests=${REQUESTS:-100000}
loads=21
output=$(mktemp)
exec {started}< <(exec umavez serve --listen 127.0.0.1:0 --database-url postgres:// 2>/dev/null)
gateway=$!
trap 'kill "$gateway"; rm -f "$output"' EXIT
read -r _ _ url <&"$started"

sql() { psql --no-psqlrc --quiet --tuples-only --no-align --set ON_ERROR_STOP=1 "$@"; }
call() { curl --silent --show-error --fail --output "$output" -H 'Authorization: Bearer sk_test_demo' "$@"; }
post() { call -H 'api_key: sk_test_demo' -H 'Content-Type: application/json' -H "Idempotency-Key: $2" -d "$3" "$url$1"; }

buyer='{"name": "Cliente Teste", "document": "12345678909"}'
card='{"number": "4242424242424242", "holder_name": "CLIENTE TESTE", "exp_month": 12, "exp_year": 2060, "cvv": "123"}'
charge() {
    post /v1/charges "00000000-aaaa-4000-8000-00000000000$1" "{\"amount\": 14990, \"reference\": \"order-0-$2\",
        \"customer\": $buyer, \"payments\": [{\"method\": \"credit_card\", \"amount\": 14990, \"card\": $card}]}"
}
pix() { post /pix/v1/transactions "order-0-$1" "{\"amount\": 25.50, \"payer\": $buyer}"; }
intent() {
    post /api/v1/paymentintents "order-0-$1" "{\"amount\": 5000, \"paymentMethod\": \"Pix\",
        \"reference\": \"order-0-$1\", \"customer\": $buyer}"
}

# Three replays, a lookup, and one purchase that is paid twice.
charge 1 a; charge 1 a; charge 2 b; charge 3 b
pix c-t1; pix c-t1; pix d-t1; call "$url/pix/v1/transactions/order-0-d-t1"
intent e; intent e

account=$(sql -c 'SELECT id FROM umavez.accounts')
home=$url/console/accounts/$account
# PostgreSQL then plans the console's queries while the tables are small, as on a gateway in use.
for _ in 1 2 3 4; do call "$home"; call "$home?q=order-0-b"; done
sql --set "requests=$requests" --file console.sql

middle=order-$((requests / 20))
request=$(sql -c "SELECT id FROM umavez.journal WHERE account_id = '$account' AND key = '$middle-c-t1' LIMIT 1")
operation=$(sql -c "SELECT id FROM umavez.operations WHERE account_id = '$account' AND reference = '$middle-b' LIMIT 1")

# The first page starts the verdict on the whole journal, which then runs in the background.
until call "$home/verdict" && grep --quiet 'last judged' "$output"; do sleep 1; done
sql -c "SELECT 'the whole journal was judged in ' || took_ms || ' ms' FROM umavez.verdicts"

printf '\n%-28s %10s %10s\n' page 'median ms' 'worst ms'
# The third argument is text that the page must have, so that a quick but wrong one does not count.
measure() {
    for _ in $(seq "${4:-$loads}"); do call --write-out '%{time_total}\n' "$home$2"; done | sort -n |
        awk -v name="$1" '{ ms[NR] = $1 * 1000 } END { printf "%-28s %10.0f %10.0f\n", name, ms[int((NR + 1) / 2)], ms[NR] }'
    grep --quiet "$3" "$output" || { echo "the page lacks: $3" >&2; exit 1; }
}
measure timeline '' 'Double payment'
measure 'timeline, halfway back' "?before=$request" 'Double payment'
measure 'search by key' "?q=$middle-c-t1" replayed
measure 'search by reference' "?q=$middle-b" 'Double payment'
measure 'search by a common prefix' '?q=order-' 'newest first'
measure 'search with no result' '?q=missing' 'Nothing found'
measure request "/requests/$request" 'Copy as curl'
measure operation "/operations/$operation" 'Double payment'
measure operations /operations order-0-e
measure 'operations, filtered' '/operations?status=processing' order-0-e
measure ledger /ledger Payment
measure webhooks /webhooks charge.paid
measure faults /faults Arm
measure clock /clock Advance
measure settings /settings Reset
measure verdict /verdict Fail
measure 'on request: audit' '/ledger?audit' Balanced 3
