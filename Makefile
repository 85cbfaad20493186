# Each target sets up the Rust toolchain that it needs; see scripts/with-toolchain.
TOOLCHAIN := scripts/with-toolchain
CARGO := $(TOOLCHAIN) cargo
# The binary that the targets below run. They build it if it is cargo's debug or release one.
TESTLAB ?= target/debug/testlab
GUESTS := --package 'testlab-steps-*' --package testlab-sdk --package testlab-dataspace --package testlab-probe

.PHONY: build release demo test lint docs check-docs dist test-dist test-toolchains test-browser
.PHONY: dataspace dataspace-stop test-dataspace

build: ## target/debug/testlab
	$(CARGO) build --locked --workspace

release: ## target/release/testlab
	$(CARGO) build --locked --release --package testlab-cli

target/debug/testlab: build
target/release/testlab: release

demo: $(TESTLAB) ## Packages the example TCK with its own component, and runs it against the example service
	$(TOOLCHAIN) scripts/demo $(TESTLAB)

test: ## The unit and end-to-end tests
	$(CARGO) test --locked --workspace --no-fail-fast

lint: ## rustfmt and clippy, on guests as WebAssembly too
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(CARGO) clippy --locked --target wasm32-unknown-unknown $(GUESTS) -- -D warnings

docs: $(TESTLAB) ## Writes the step reference
	$(TESTLAB) docs

check-docs: $(TESTLAB) ## Fails if the step reference is out of date
	$(TESTLAB) docs --check

dist: release ## An archive of the binary, the manual and an example, in target/dist
	scripts/dist target/release/testlab

test-dist: dist ## Runs the archive's example from outside the checkout
	scripts/test-dist target/dist/testlab-*.tar.gz

test-toolchains: $(TESTLAB) ## Builds and runs steps with cargo, cargo-component, componentize-py and jco
	$(TOOLCHAIN) scripts/test-toolchains $(TESTLAB)

test-browser: $(TESTLAB) ## Drives the web page in headless Chromium
	$(TOOLCHAIN) scripts/test-browser $(TESTLAB)

dataspace: ## Starts two real connectors and a twin registry on loopback
	dataspace/start

dataspace-stop: ## Stops them
	dataspace/stop

test-dataspace: $(TESTLAB) ## Runs examples/dataspace against them, from a fresh start
	$(TOOLCHAIN) dataspace/test $(TESTLAB)
