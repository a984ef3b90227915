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
release=$GITHUB_API_URL/repos/$ACTION_REPOSITORY/releases/tags/v$version
# The command under test must not inherit the token.
token=$INPUT_TOKEN
unset INPUT_TOKEN

# Only the API gives out a private repository's files. The token goes in on standard input, where no
# list of processes shows it, and curl does not pass it on to the host that it is redirected to.
get() {
    echo "${token:+Authorization: Bearer $token}" | curl --silent --show-error --fail --location --retry 3 --header @- "$@"
}

download() {
    url=$(jq --exit-status --raw-output --arg name "$1" '.assets[] | select(.name == $name) | .url' "$name.json") &&
        get --header 'Accept: application/octet-stream' --output "$1" "$url"
}

if [ ! -d "$RUNNER_TEMP/$name" ]; then
    "$tools/install.sh" jq
    (
        cd "$RUNNER_TEMP"
        get --output "$name.json" "$release" && download "$name.tar.gz" && download "$name.tar.gz.sha256" &&
            shasum --algorithm 256 --check --quiet "$name.tar.gz.sha256" &&
            tar -xzf "$name.tar.gz"
    ) || {
        echo "Could not install $name from $release. Pin the action to the tag of a release." \
            "If its repository is private, give the input token one that may read it." >&2
        exit 2
    }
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
