TESTLAB ?= testlab

.PHONY: build lint run

# The sandbox has no wasi:http: requests go through testlab's own `http` import.
build: node_modules
	mkdir -p tck/components
	npx jco componentize index.js --wit wit --world-name step-extension --disable http fetch-event \
		--out tck/components/{{name}}.wasm

node_modules: package.json
	npm install
	touch $@

# Declarations of the host's functions, for editors and tsc.
types: node_modules
	npx jco guest-types wit --world-name step-extension --quiet --out-dir $@

lint: types
	npx eslint
	npx tsc

run: build
	"$(TESTLAB)" run tck/index.yaml
