# Every cargo call takes the whole workspace, so dependencies get one feature set and compile once.
CARGO_FLAGS := --workspace --locked
BIOME := cd ui && npx --no-install biome

.PHONY: run demo screenshots build test bench lint style fmt types deb sandbox build-tools test-tools
.NOTPARALLEL:

run: build
	cargo run --locked

build: build-tools
	cargo build $(CARGO_FLAGS) --bins

test: export RUSTC_WORKSPACE_WRAPPER := $(CURDIR)/scripts/rustc-with-clippy
# Some tests mostly wait, so two more than there are cores.
test: export RUST_TEST_THREADS ?= $(shell expr $$(getconf _NPROCESSORS_ONLN) + 2)
test: style
	npm --prefix ui test
	cargo build $(CARGO_FLAGS) --bins --tests --examples
	scripts/with-namespaces cargo test $(CARGO_FLAGS) --no-fail-fast $(FILTER)

# A release build of only what it measures.
bench:
	cargo run --locked --release --package drover-workspace --example checkpoint_bench

lint: style
	cargo clippy $(CARGO_FLAGS) --all-targets -- -D warnings
	cargo check --locked --no-default-features

style: test-tools
	cargo fmt --all --check
	npm --prefix ui run lint
	npm --prefix ui run typecheck
	$(BIOME) ci --config-path=biome.json ../tests/src

fmt: ui/node_modules/.package-lock.json
	cargo fmt --all
	$(BIOME) check --write --config-path=biome.json . ../tests/src

types: build-tools
	DROVER_UPDATE=1 cargo test $(CARGO_FLAGS) --lib generated

deb: build tests/bundler/node_modules/.package-lock.json
	tests/bundler/node_modules/.bin/tauri bundle --debug --bundles deb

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

test-tools: build-tools $(foreach package,clis bundler,tests/$(package)/node_modules/.package-lock.json)
	@scripts/install-packages test
	@cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
	@cargo clippy --version >/dev/null 2>&1 || rustup component add clippy

%/node_modules/.package-lock.json: %/package-lock.json
	npm --prefix $* ci --ignore-scripts --no-audit --no-fund
