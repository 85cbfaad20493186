export CARGO_TARGET_DIR ?= $(abspath ../../target/examples)
TARGET = wasm32-unknown-unknown

.PHONY: build lint test

build:
	cargo build --release --target $(TARGET)
	mkdir -p tck/components
	cp "$(CARGO_TARGET_DIR)/$(TARGET)/release/twin_audit.wasm" tck/components/twin-audit.wasm

lint:
	cargo fmt --check
	cargo clippy --all-targets -- -D warnings

test:
	cargo test
