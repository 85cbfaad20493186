WORLD = --world-name step-extension

lookup.wasm: index.js node_modules
	npx jco componentize index.js --wit ../../wit $(WORLD) --disable http fetch-event --out $@

node_modules: package.json
	npm install
	touch $@

types: node_modules
	npx jco guest-types ../../wit $(WORLD) --quiet --out-dir $@

.PHONY: lint
lint: types
	npx eslint
	npx tsc
