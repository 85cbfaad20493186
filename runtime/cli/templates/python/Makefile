TESTLAB ?= testlab
COMPONENTIZE = componentize-py --wit-path wit --world step-extension

.PHONY: build lint run

build:
	mkdir -p tck/components
	$(COMPONENTIZE) componentize app --output tck/components/{{name}}.wasm

# Typed stubs of the host's functions, for editors and mypy.
bindings:
	$(COMPONENTIZE) bindings $@

lint: bindings
	ruff check
	ruff format --check
	mypy

run: build
	"$(TESTLAB)" run tck/index.yaml
