#!/bin/sh
# The body of action.yml. It installs the release that this checkout is the source of, leaves it on the
# job's PATH, and runs `umavez check`.
set -eu
tools=$(dirname "$0")

case "$(uname -s) $(uname -m)" in
    "Linux x86_64" | "Linux aarch64") target=$(uname -m)-unknown-linux-musl ;;
    "Darwin x86_64") target=x86_64-apple-darwin ;;
    "Darwin arm64") target=aarch64-apple-darwin ;;
    *) echo "Umavez has no archive for $(uname -sm). Use a Linux or macOS runner." >&2 && exit 2 ;;
esac
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$tools/../Cargo.toml")
name=umavez-$version-$target
url=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/v$version/$name.tar.gz

if [ ! -d "$RUNNER_TEMP/$name" ]; then
    (
        cd "$RUNNER_TEMP"
        curl --silent --show-error --fail --location --retry 3 --remote-name-all "$url" "$url.sha256" &&
            shasum --algorithm 256 --check --quiet "$name.tar.gz.sha256" &&
            tar -xzf "$name.tar.gz"
    ) || { echo "Could not install $url. Pin the action to the tag of a release." >&2 && exit 2; }
    echo "$RUNNER_TEMP/$name" >>"$GITHUB_PATH"
fi
"$tools/install.sh" postgres

set -- check
[ -z "$INPUT_PROFILE" ] || set -- "$@" "--profile=$INPUT_PROFILE"
[ -z "$INPUT_JUNIT" ] || set -- "$@" "--junit=$INPUT_JUNIT"
case $INPUT_INTERCEPT in
    true | True | TRUE) set -- "$@" --intercept ;;
    false | False | FALSE | "") ;;
    # To take it for false would send the command's calls to the real provider.
    *) echo "intercept must be true or false." >&2 && exit 2 ;;
esac
[ -z "$INPUT_COMMAND" ] || set -- "$@" -- sh -c "$INPUT_COMMAND"
exec "$RUNNER_TEMP/$name/umavez" "$@"
