#!/bin/sh
# Runs a command in a network namespace that has only loopback, so that a provider's SDK which was
# pointed at the wrong place reaches nothing. If there can be no such namespace, it does not run it.
#
#   tools/without-network.sh tools/with-gateway.sh pytest tools/contract/sdks
set -eu

"$(dirname "$0")/install.sh" ip
# An ordinary user's PATH often lacks the folder that has it.
ip=$(PATH=$PATH:/usr/sbin:/sbin command -v ip)

if [ "$(id -u)" -eq 0 ]; then
    namespaces=--net
else
    # Only root may bring loopback up, so the user is root in one user namespace, and is their own
    # self again in a second. PostgreSQL would not run as root.
    namespaces="--map-root-user --net"
    set -- unshare --map-user="$(id -u)" --map-group="$(id -g)" -- "$@"
fi

# shellcheck disable=SC2086 # Each word is an option.
if ! unshare $namespaces true; then
    echo "Cannot make a network namespace, so nothing was run. It takes Linux, and root or unprivileged user namespaces." >&2
    exit 1
fi
# shellcheck disable=SC2016,SC2086 # The inner shell expands these.
exec unshare $namespaces sh -c '"$0" link set lo up && exec "$@"' "$ip" "$@"
