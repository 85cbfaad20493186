export CARGO_TARGET_DIR ?= $(abspath ../../target/examples)
TARGET = wasm32-unknown-unknown
CRATE = --manifest-path component/Cargo.toml

.PHONY: build lint test

build:
	cargo build $(CRATE) --release --target $(TARGET)
	mkdir -p components
	cp "$(CARGO_TARGET_DIR)/$(TARGET)/release/twin_finder.wasm" components/twin-finder.wasm

lint:
	cargo fmt $(CRATE) --check
	cargo clippy $(CRATE) --all-targets -- -D warnings

test:
	cargo test $(CRATE)
