#!/bin/sh
# Has the `umavez` in a folder, such as an unpacked archive, serve and check from an empty one.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
PATH=$(cd "$1" && pwd):$PATH
echo "Trying $(command -v umavez)"

empty=$(mktemp -d)
cd "$empty"
# shellcheck disable=SC2016 # The inner shell expands these.
"$root/tools/with-gateway.sh" sh -ec '
    for page in readyz docs/ docs/swagger-ui-bundle.js openapi/pix.json; do
        curl --silent --show-error --fail --output /dev/null "$UMAVEZ_URL/$page"
    done'
umavez check --profile pix --scenario response_lost -- python3 "$root/examples/pix/buy.py"
# It fails if the binary left anything in the folder that it ran from.
rmdir "$empty"
