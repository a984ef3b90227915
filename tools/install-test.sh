#!/bin/sh
# Installs the last commit with `cargo install --git`, packs that binary as `make dist` does, and
# has each copy serve and check from an empty folder. It builds without optimisation, to be quick.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/source" "$scratch/unpacked"

# A repository of one commit, since cargo cannot fetch from the shallow clones that CI makes.
git -C "$root" archive HEAD | tar -xf - -C "$scratch/source"
git -C "$scratch/source" init --quiet
git -C "$scratch/source" add --all --force
git -C "$scratch/source" -c user.name=test -c user.email=test@example.com commit --quiet --no-gpg-sign --message test
cd "$root"
# Sharing the target directory saves building the dependencies. Our own crates must not be shared in
# either direction: cargo takes a git checkout for unchanged, whatever they were built from.
cargo clean --quiet --workspace
trap 'rm -rf "$scratch"; cd "$root" && cargo clean --quiet --workspace' EXIT
cargo install --locked --debug --git "file://$scratch/source" umavez \
    --root "$scratch/installed" --target-dir "${CARGO_TARGET_DIR:-target}"
rm -rf "$scratch/source"

archive=$(tools/dist.sh "$scratch/installed/bin/umavez" "$scratch")
tar -xzf "$archive" -C "$scratch/unpacked" --strip-components 1

tools/try-binary.sh "$scratch/installed/bin"
tools/try-binary.sh "$scratch/unpacked"
