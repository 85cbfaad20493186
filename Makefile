# Each target sets up the Rust toolchain that it needs; see scripts/with-toolchain.
TOOLCHAIN := scripts/with-toolchain
CARGO := $(TOOLCHAIN) cargo
# The binary that the targets below run. They build it if it is cargo's debug or release one.
TESTLAB ?= target/debug/testlab
GUESTS := --package 'testlab-steps-*' --package testlab-sdk --package testlab-dataspace --package testlab-probe \
	--package testlab-surveyor
# Packs the binary that PREBUILT_TESTLAB names. Without that variable, the build runs `make release`.
PACK_WHEEL := python3 -m pip wheel --quiet --disable-pip-version-check --no-deps . --wheel-dir

.PHONY: build release demo test lint docs check-docs dist test-dist wheel test-wheel test-toolchains test-browser
.PHONY: conformance test-reference bench test-bench test-reproducible tools dataspace dataspace-stop test-dataspace

# With `--examples`, dependencies get the features that they have in tests, so that `build` and `test` share them.
build: ## target/debug/testlab
	$(CARGO) build --locked --workspace --bins --examples

release: ## target/release/testlab, with LTO: for `dist` and benchmarks
	$(CARGO) build --locked --release --package testlab-cli

target/debug/testlab: build
target/release/testlab: release

demo: $(TESTLAB) ## Packages the example TCK with its own component, and runs it against the example service
	$(TOOLCHAIN) scripts/demo $(TESTLAB)

# Selecting by target and not by package keeps the workspace's features, so no dependency is built a second time.
test: ## The unit and end-to-end tests. SUITE=player runs one folder of tests, and ONLY=TEXT the tests with such names
	$(CARGO) test --locked --workspace --no-fail-fast $(if $(SUITE),--test $(SUITE)) $(ONLY)

conformance: $(TESTLAB) ## The conformance cases, and the server's API as a client uses it
	tests/conformance/check --bin $(TESTLAB) --evidence
	tests/conformance/check-server --bin $(TESTLAB)

test-reference: ## Runs our packages in Tractus-X TestLab, which it installs
	$(CARGO) test --locked --workspace --test e2e -- --ignored

bench: release ## Times the release binary beside Tractus-X TestLab, and beside Hurl if that is on PATH
	scripts/install-from-debian /usr/bin/time time
	bench/compare --bin target/release/testlab --runs 5

test-bench: $(TESTLAB) ## Runs the smallest workload of the benchmark once, to see that it still works
	scripts/install-from-debian /usr/bin/time time
	bench/compare --bin $(TESTLAB) --runs 1 start

test-reproducible: build ## Builds the built-in components again under other paths, and compares the bytes
	$(TOOLCHAIN) scripts/test-reproducible

lint: ## rustfmt and clippy, on guests as WebAssembly too
	$(CARGO) fmt --all --check
	$(CARGO) clippy --locked --workspace --all-targets -- -D warnings
	$(CARGO) clippy --locked --target wasm32-unknown-unknown $(GUESTS) -- -D warnings
	TESTLAB_DESCRIPTION=/dev/null $(CARGO) check --locked --target wasm32-unknown-unknown $(GUESTS) \
		--features testlab-sdk/embedded-description

docs: $(TESTLAB) ## Writes the step reference
	$(TESTLAB) docs

check-docs: $(TESTLAB) ## Fails if the step reference is out of date
	$(TESTLAB) docs --check

dist: release ## An archive of the binary, the manual and an example, in target/dist
	scripts/dist target/release/testlab target/dist

test-dist: $(TESTLAB) ## Packs the binary as `dist` does, and runs the archive's example from outside the checkout
	scripts/dist $(TESTLAB) target/test-dist
	scripts/test-dist target/test-dist/testlab-*.tar.gz

wheel: release ## The `testlab` command and the Python module as one wheel, in target/dist
	rm -f target/dist/testlab-*.whl
	PREBUILT_TESTLAB=target/release/testlab $(PACK_WHEEL) target/dist
	@ls target/dist/testlab-*.whl

test-wheel: $(TESTLAB) ## Packs the binary as `wheel` does, and tests it in a fresh environment outside the checkout
	rm -rf target/test-wheel
	PREBUILT_TESTLAB=$(TESTLAB) $(PACK_WHEEL) target/test-wheel
	scripts/test-wheel target/test-wheel/testlab-*.whl

test-toolchains: $(TESTLAB) ## Builds and runs steps with cargo, cargo-component, componentize-py and jco
	$(TOOLCHAIN) scripts/test-toolchains $(TESTLAB)

test-browser: $(TESTLAB) ## Drives the web page in headless Chromium
	$(TOOLCHAIN) scripts/test-browser $(TESTLAB)

tools: ## Installs ahead of time what test-toolchains, test-browser and test-dataspace need
	RELEASE=jupiter dataspace/build
	RELEASE=saturn dataspace/build
	scripts/install-browser
	$(TOOLCHAIN) scripts/install-guest-tools

dataspace: ## Starts two real connectors and a twin registry on loopback. RELEASE=saturn for DSP 2025-1
	dataspace/start

dataspace-stop: ## Stops them
	dataspace/stop

test-dataspace: $(TESTLAB) ## Runs the example of each release against them, from a fresh start
	RELEASE=jupiter $(TOOLCHAIN) dataspace/test $(TESTLAB)
	dataspace/test-saturn $(TESTLAB)
