TESTLAB ?= testlab
CARGO_TARGET_DIR ?= target
TARGET = wasm32-unknown-unknown

.PHONY: build test run

build:
	cargo build --release --target $(TARGET)
	mkdir -p tck/components
	cp "$(CARGO_TARGET_DIR)/$(TARGET)/release/extension.wasm" tck/components/{{name}}.wasm

test:
	cargo test

run: build
	"$(TESTLAB)" run tck/index.yaml
