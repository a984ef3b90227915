#!/bin/sh
# `make test-containers`: tries the image and the compose files on a Docker engine. It works under a
# project name and on ports of its own, and removes what it made.
set -eu
cd "$(dirname "$0")/.."

if ! docker info >/dev/null 2>&1 || ! docker compose version >/dev/null 2>&1; then
    echo "No Docker engine with Compose 2 answers, so nothing was tested. \`make deploy-tests\` needs none." >&2
    exit 1
fi

for name in $(env | sed -n 's/^\(UMAVEZ_[A-Z_]*\)=.*/\1/p'); do unset "$name"; done
export UMAVEZ_PORT=18080 UMAVEZ_PROXY_PORT=18081 UMAVEZ_LOG_FORMAT=json
gateway=http://127.0.0.1:$UMAVEZ_PORT proxy=http://127.0.0.1:$UMAVEZ_PROXY_PORT
project=umavez-test-$$
client=$(cat tools/contract/sdks/hosts/clients/pix.sh)

team() { docker compose --project-name "$project" --env-file /dev/null --profile team "$@"; }
example() {
    docker compose --project-name "$project-example" \
        --file examples/test-suite/compose.yml --file examples/test-suite/compose.hosts.yml "$@"
}
clean_up() {
    [ $? -eq 0 ] || team logs --tail 40 || true
    docker rm --force --volumes "$project-alone" >/dev/null 2>&1 || true
    example down --volumes --rmi local || true
    team down --volumes || true
    docker image rm "$project-gateway" || true
}
trap clean_up EXIT
trap 'exit 130' INT TERM

step() { printf '\n==> %s\n' "$*"; }
expect() { [ "$1" = "$2" ] || { echo "Expected $1, and got $2." >&2 && exit 1; }; }
ready() { curl --silent --fail --output /dev/null --retry 90 --retry-delay 1 --retry-all-errors "$1/readyz"; }
# Prints the status of a charge under one fixed key: 201 the first time, and then 200.
charge() { DIRECT_URL=$1/pix UMAVEZ_API_KEY=$2 UMAVEZ_ORDER_ID=order-7 sh -c "$client" | tail -n 1; }
image_of() { docker inspect --format '{{.Image}}' "$(team ps --quiet "$1")"; }

step "The team stack comes up on one image, takes its options, and keeps the contract"
team up --detach --wait
ready "$proxy"
expect "$(image_of gateway)" "$(image_of gateway-2)"
expect 201 "$(charge "$proxy" sk_test_demo)"
team logs --no-log-prefix gateway gateway-2 | grep '^{.*"path":"/pix/v1/transactions"'
expect 403 "$(curl --silent --output /dev/null --write-out '%{http_code}' "$proxy/metrics")"
team run --rm --no-deps -T gateway contract --profile all --payouts --base-url http://gateway:8080

step "The image checks a client against that gateway"
team run --rm --no-deps -T gateway check --url http://gateway:8080 --profile pix --intercept \
    --scenario response_lost -- sh -c "$client"

step "A gateway comes back when it dies, and when it starts before its database"
restarts() { docker inspect --format '{{.RestartCount}}' "$(team ps --all --quiet gateway)"; }
team stop postgres
# shellcheck disable=SC2016 # The container's shell expands it.
team exec -T gateway sh -c 'kill -KILL $(cat /proc/1/task/1/children)' || true
tries=90
until [ "$(restarts)" -ge 2 ] || [ $((tries -= 1)) -eq 0 ]; do sleep 1; done
[ "$(restarts)" -ge 2 ]
team start postgres
ready "$gateway"
expect 200 "$(charge "$gateway" sk_test_demo)"

step "The image runs alone under a user with no name, and keeps its data through a kill"
alone() { echo "http://$(docker port "$project-alone" 8080)"; }
docker run --detach --name "$project-alone" --user 4321 --read-only --publish 127.0.0.1::8080 "$project-gateway"
ready "$(alone)"
key=$(docker logs "$project-alone" 2>/dev/null | sed -n 's/^UMAVEZ_API_KEY=//p')
expect 201 "$(charge "$(alone)" "$key")"
docker kill "$project-alone"
docker wait "$project-alone"
docker start "$project-alone"
ready "$(alone)"
expect 200 "$(charge "$(alone)" "$key")"

step "The test-suite example passes, and reaches the gateway through a network alias"
example run --rm -T app
# It asks for the name only once it is known to lead to the gateway.
example run --rm -T app node --input-type=module --eval '
    import assert from "node:assert";
    import { lookup } from "node:dns/promises";
    assert.deepEqual(await lookup("api.nyxpag.com.br", 4), await lookup("umavez", 4));
    const headers = { Authorization: "Bearer sk_test_demo" };
    assert.equal((await fetch("https://api.nyxpag.com.br/v1/transactions", { headers })).status, 200);'
