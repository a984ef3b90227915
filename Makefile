# The queries are checked against crates/postgres/.sqlx, never against a DATABASE_URL in your shell.
export SQLX_OFFLINE := true

# The folder of the `umavez` that the checks run.
BIN ?= $(or $(CARGO_TARGET_DIR),target)/debug
VENV := target/venv
# Puts that binary and the pinned tools on the PATH of a command, and tools/contract on Python's.
TOOLS := PATH="$(abspath $(BIN)):$(CURDIR)/$(VENV)/bin:$(CURDIR)/tools/node_modules/.bin:$(CURDIR)/target/tools/bin:$$PATH" \
	PYTHONPATH="$(CURDIR)/tools" RUFF_CACHE_DIR="$(CURDIR)/target/ruff"
# With the tests' features, so that nothing is compiled twice.
BUILD := cargo build --locked --workspace --bins --tests
WITH_GATEWAY := $(TOOLS) tools/with-gateway.sh

.DEFAULT_GOAL := help
.PHONY: help run test lint lint-rust lint-scripts lint-config openapi openapi-check sqlx contract clients \
	schemathesis checkers sdks docs-test examples mutations browser-tests torture bench dist install-test \
	deploy-tests test-containers test-postgres build tools postgres

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# A gateway that is given a database needs no PostgreSQL of its own.
run: $(if $(UMAVEZ_DATABASE_URL)$(findstring --database-url,$(ARGS)),,postgres) ## Start the gateway; options go in ARGS="--ephemeral"
	cargo run --locked --bin umavez -- serve $(ARGS)

test: postgres ## Run the tests; a filter goes in ARGS
	cargo test --locked --workspace $(ARGS)

lint: lint-rust lint-scripts lint-config ## Run every linter and type checker

lint-rust:
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings

lint-scripts: tools
	@tools/install.sh shellcheck luacheck
	$(TOOLS) tools/lint-scripts.sh

lint-config:
	$(TOOLS) tools/lint-config.sh

openapi: ## Write the OpenAPI documents to openapi/
	tools/openapi.sh write

openapi-check: ## Fail if openapi/ differs from the code
	tools/openapi.sh check

sqlx: postgres ## Check the SQL and rewrite crates/postgres/.sqlx
	tools/prepare-queries.sh

contract: ## Test every rule on a running gateway: URL=http://localhost:8080 ADMIN_TOKEN=admin_test_demo
	$(BUILD)
	@UMAVEZ_ADMIN_TOKEN="$${ADMIN_TOKEN:-$${UMAVEZ_ADMIN_TOKEN:-admin_test_demo}}" "$(BIN)/umavez" contract --profile all --payouts \
		--base-url "$${URL:-$${UMAVEZ_URL:-http://localhost:8080}}" --junit "$${JUNIT:-target/reports/contract.xml}"

clients: build tools ## Generate clients with three generators, type-check them and run them
	@tools/install.sh java
	$(WITH_GATEWAY) tools/contract/clients/run.sh

schemathesis: build tools ## Fuzz each API from its document; options go in ARGS="--seed 7"
	$(WITH_GATEWAY) python -m contract.fuzz $(ARGS)

checkers: build tools ## Have outside libraries read our webhooks, QR images, BR Codes and boletos
	$(WITH_GATEWAY) sh -c 'pytest --quiet tools/contract/checkers && node --test --test-reporter=spec tools/contract/checkers/*.test.mjs'

sdks: build tools ## Run the providers' own SDKs against the gateway, with no network; suites go in ARGS
	@tools/install.sh curl openssl php php-curl ruby javac
	$(TOOLS) tools/sdks.sh $(ARGS)

docs-test: build tools ## Run the commands in the README and docs/, on port 8080; pages go in ARGS
	@tools/install.sh curl jq
	$(TOOLS) python -m contract.pages $(ARGS)

examples: postgres ## Put the example clients through `umavez check`
	tools/examples.sh

mutations: build ## Score `umavez check` on planted bugs and correct variants, for about an hour; patterns go in ARGS
	python3 tests/mutations/run.py --umavez $(BIN)/umavez $(ARGS)

browser-tests: postgres ## Test the console in headless Chromium
	tools/browser-tests.sh

deploy-tests: build tools lint-config ## Test the image's arrangement, the compose files, the proxy and the action, with no engine
	$(TOOLS) tools/deploy-tests.sh $(ARGS)

test-containers: ## Try the image and the compose files on a Docker engine
	tools/test-containers.sh

WITH_POSTGRES = $(TOOLS) tools/with-postgres.sh $(or $(VERSION),17)
test-postgres: build ## Run the contract and the storage tests on another PostgreSQL: VERSION=17
	$(WITH_POSTGRES) tools/with-gateway.sh sh -c \
		'umavez contract --profile all --payouts --base-url "$$UMAVEZ_URL" --admin-token admin_test_demo'
	$(WITH_POSTGRES) \
		cargo test --locked --workspace --test blackbox -- rules:: stored:: query_plans:: users_database::

torture: postgres ## Kill gateways and PostgreSQL under load, then audit; options go in ARGS
	tools/torture.sh $(ARGS)

bench: postgres ## Measure a release build against its baselines; options go in ARGS
	tools/bench.sh $(ARGS)

dist: ## Build a release archive in dist/
	tools/dist.sh

install-test: postgres ## Install from git and from an archive, and try each binary
	tools/install-test.sh

build: postgres
	$(BUILD)

tools: $(VENV)/installed tools/node_modules/.package-lock.json

$(VENV)/installed: tools/requirements-dev.txt
	@tools/install.sh python3 venv
	python3 -m venv --clear $(VENV)
	$(VENV)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@

tools/node_modules/.package-lock.json: tools/package-lock.json
	@tools/install.sh npm
	npm ci --silent --prefix tools

postgres:
	@tools/install.sh postgres
