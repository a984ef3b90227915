# The queries are checked against crates/postgres/.sqlx, never against a DATABASE_URL in your shell.
export SQLX_OFFLINE := true

.DEFAULT_GOAL := help
.PHONY: help run test lint openapi openapi-check sqlx torture bench examples browser-tests dist postgres

help: ## List these commands
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "make %-14s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

# A gateway that is given a database needs no PostgreSQL of its own.
run: $(if $(UMAVEZ_DATABASE_URL)$(findstring --database-url,$(ARGS)),,postgres) ## Start the gateway; options go in ARGS="--ephemeral"
	cargo run --locked --bin umavez -- serve $(ARGS)

test: postgres ## Run the tests; a filter goes in ARGS
	cargo test --locked --workspace $(ARGS)

lint: ## Run rustfmt, clippy and shellcheck
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	git ls-files -z --cached --others --exclude-standard '*.sh' .ci/run | xargs -0 shellcheck

openapi: ## Write the OpenAPI documents to openapi/
	scripts/openapi.sh write

openapi-check: ## Fail if openapi/ differs from the code
	scripts/openapi.sh check

sqlx: postgres ## Check the SQL and rewrite crates/postgres/.sqlx
	scripts/prepare-queries

torture: postgres ## Kill gateways and PostgreSQL under load, then audit; options go in ARGS
	scripts/torture.sh $(ARGS)

bench: postgres ## Measure a release build against its baselines; options go in ARGS
	scripts/bench.sh $(ARGS)

examples: postgres ## Put the example clients through `umavez check`
	scripts/examples.sh

browser-tests: postgres ## Test the console in headless Chromium
	scripts/browser-tests.sh

dist: ## Build a release archive in dist/
	scripts/dist.sh

postgres: ## Install PostgreSQL if it is missing
	@scripts/install.sh postgres
