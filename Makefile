# Every cargo call takes the whole workspace, so dependencies get one feature set and compile once.
CARGO_FLAGS := --workspace --locked
TARGET := $(abspath $(or $(CARGO_TARGET_DIR),target))
EMPTY_APP := --features drover-empty-app/app
BIOME := cd ui && npx --no-install biome

.PHONY: run demo screenshots build release check test test-agents test-install simulate crashes bench lint cross-check style fmt types package sandbox build-tools rust-tools test-tools
.NOTPARALLEL:

run: build
	cargo run --locked

build: build-tools
	cargo build $(CARGO_FLAGS) --bins

release: build-tools
	cargo build $(CARGO_FLAGS) --release --bins

# Both compile with clippy, so what one has built serves the other.
check test: export RUSTC_WORKSPACE_WRAPPER := $(CURDIR)/scripts/rustc-with-clippy

# Most of the engine tests' time goes on the simulation's seeds and on year-long schedules, which are left to `make test`.
check: export DROVER_SEEDS ?= 0..2
check: build-tools rust-tools
	npm --prefix ui test
	cargo test $(CARGO_FLAGS) --no-fail-fast --lib --test engine -- --skip a_year_of --skip a_seed_replays $(FILTER)

# Some tests mostly wait, so two more than there are cores.
test: export RUST_TEST_THREADS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 2)
test: style
	npm --prefix ui test
	cargo build $(CARGO_FLAGS) --bins --tests --examples
	scripts/with-namespaces cargo test $(CARGO_FLAGS) --no-fail-fast $(FILTER)

# The scenarios on the known ACP agents, for which CI has no time. `make test` only compiles them.
test-agents: export RUSTC_WORKSPACE_WRAPPER := $(CURDIR)/scripts/rustc-with-clippy
test-agents: test-tools tests/more-agents/node_modules/.package-lock.json
	cargo build $(CARGO_FLAGS) --bins
	scripts/with-namespaces cargo test $(CARGO_FLAGS) --test e2e -- --ignored --test-threads=1 $(FILTER)

simulate: SEEDS = 0..10000
simulate: MOVES = 400
# Without these, the threads queue for SQLite's global locks.
simulate: export LIBSQLITE3_FLAGS := -DSQLITE_DEFAULT_MEMSTATUS=0 -USQLITE_ENABLE_MEMORY_MANAGEMENT
simulate:
	DROVER_SEEDS=$(SEEDS) DROVER_MOVES=$(MOVES) cargo test --locked --profile simulation --package drover-engine-tests \
		$(or $(FILTER),simulation::) -- --nocapture --test-threads 1

# Each seed is ten kills.
crashes: SEEDS = 0..20
crashes: build-tools
	cargo build $(CARGO_FLAGS) --bins
	DROVER_SEEDS=$(SEEDS) scripts/with-namespaces cargo test $(CARGO_FLAGS) --test e2e faults::crashes -- --nocapture

# What it tests is a release build. The test itself shares the build of `make test`.
test-install: WITH_CLIPPY := RUSTC_WORKSPACE_WRAPPER=$(CURDIR)/scripts/rustc-with-clippy
test-install: test-tools package $(TARGET)/install/Drover_0.1.0.deb
	@scripts/install-packages install
	$(WITH_CLIPPY) cargo test $(CARGO_FLAGS) --test install --no-run
	$(WITH_CLIPPY) scripts/with-namespaces cargo test $(CARGO_FLAGS) --test install -- --test-threads=1 --nocapture $(FILTER)

# The release that the install test upgrades from.
$(TARGET)/install/Drover_0.1.0.deb:
	CARGO_TARGET_DIR=$(TARGET) scripts/package-commit 2891e64 $@

bench: test-tools package $(TARGET)/pueue/bin/pueued
	cargo build $(CARGO_FLAGS) --release --bin empty-app --bench bench $(EMPTY_APP)
	cd tests/bench/empty-app && CARGO_TARGET_DIR=$(TARGET) ../../bundler/node_modules/.bin/tauri bundle --features app --bundles deb
	scripts/compress-deb $(TARGET)/release/bundle/deb/Empty_*.deb
	scripts/with-namespaces cargo bench $(CARGO_FLAGS) --bench bench $(EMPTY_APP) -- $(FILTER)

# A ready-made build saves minutes, where there is something to fetch it with.
$(TARGET)/pueue/bin/pueued:
	if command -v micromamba >/dev/null; then micromamba create --yes --quiet --prefix $(TARGET)/pueue --channel conda-forge 'pueue=4'; \
	else cargo install --locked --root $(TARGET)/pueue pueue@^4; fi

lint: style
	cargo clippy $(CARGO_FLAGS) --all-targets $(EMPTY_APP) -- -D warnings
	cargo clippy $(CARGO_FLAGS) --test install $(EMPTY_APP) -- -D warnings
	cargo check --locked --no-default-features

cross-check: build-tools rust-tools
	@scripts/install-packages cross
	scripts/cross-check --locked

style: test-tools
	cargo fmt --all --check
	npm --prefix ui run lint
	npm --prefix ui run typecheck
	$(BIOME) ci --config-path=biome.json ../tests/src

fmt: ui/node_modules/.package-lock.json
	cargo fmt --all
	$(BIOME) check --write --config-path=biome.json . ../tests/src

types: build-tools
	DROVER_UPDATE=1 cargo test $(CARGO_FLAGS) --lib --test engine generated

package: release tests/bundler/node_modules/.package-lock.json
	CARGO_TARGET_DIR=$(TARGET) scripts/package release
	scripts/compress-deb $(TARGET)/release/bundle/deb/Drover_*.deb

demo: build-tools
	cargo build $(CARGO_FLAGS) --bins --example demo
	$${CARGO_TARGET_DIR:-target}/debug/examples/demo

screenshots: export DROVER_SHOTS := $(CURDIR)/target/screenshots
screenshots:
	$(MAKE) test FILTER=window::gallery

sandbox: test-tools
	cargo build $(CARGO_FLAGS) --bins --examples
	scripts/with-namespaces $${CARGO_TARGET_DIR:-target}/debug/examples/sandbox $(SCRIPT)

build-tools: ui/node_modules/.package-lock.json
	@scripts/install-packages build

test-tools: build-tools rust-tools $(foreach package,clis bundler,tests/$(package)/node_modules/.package-lock.json)
	@scripts/install-packages test

rust-tools:
	@cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
	@cargo clippy --version >/dev/null 2>&1 || rustup component add clippy

%/node_modules/.package-lock.json: %/package-lock.json
	npm --prefix $* ci --ignore-scripts --no-audit --no-fund
