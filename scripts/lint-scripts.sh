#!/bin/sh
# Lints every shell, Lua, Python, JavaScript and TypeScript file, and checks types. Run it with `make lint`.
# contract/clients imports generated code, so its types are checked by `make clients`.
set -eu
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

files '*.sh' .ci/run scripts/prepare-queries | xargs -0 shellcheck
files '*.lua' | xargs -0 luacheck --quiet
ruff check
ruff format --check
files '*.py' ':!contract/clients' ':!*/test_*.py' | xargs -0 mypy
eslint --max-warnings 0
tsc
tsc --project tsconfig.browser.json
