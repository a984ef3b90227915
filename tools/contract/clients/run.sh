#!/bin/sh
# `make clients`: generates a client of each document with each generator, type-checks it together
# with the program that uses it, and runs that program against the gateway in UMAVEZ_URL.
set -eu
cd "$(dirname "$0")"
documents=$PWD/../../../openapi
names=$(umavez documents)

# A generator must take the documents without complaint, but two of them only print theirs.
# openapi-generator calls its support a beta for any document in OpenAPI 3.1. It also complains of any
# list in a form and any object in a query.
harmless='support is still in beta|datatypeWithEnum from string, null|Failed to get the schema name: null'
without_warnings() {
    if ! "$@" >generated/log 2>&1 || grep -vE "$harmless" generated/log | grep -qiE '\bwarn|⚠'; then
        cat generated/log >&2
        exit 1
    fi
}

rm -rf generated
mkdir generated

echo "openapi-typescript and openapi-fetch"
for name in $names; do
    without_warnings openapi-typescript "$documents/$name.json" --output "generated/$name.d.ts"
done

echo "openapi-generator"
# Each run is too short to repay the optimising compiler.
export JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1
for name in $names; do
    without_warnings openapi-generator-cli generate --generator-name typescript-fetch \
        --input-spec "$documents/$name.json" --output "generated/${name}_fetch"
done

echo "openapi-python-client"
for name in $names; do
    without_warnings openapi-python-client generate --fail-on-warning --meta none \
        --path "$documents/$name.json" --output-path "generated/${name}_client"
done

tsc --project .
tsx --test --test-reporter=spec openapi-fetch.test.ts openapi-generator.test.ts
mypy generated/*_client test_python_client.py
PYTHONPATH=generated pytest --quiet test_python_client.py
