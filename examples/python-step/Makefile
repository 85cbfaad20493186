COMPONENTIZE = componentize-py --wit-path ../../wit --world step-extension

paging.wasm: app.py
	$(COMPONENTIZE) componentize app --output $@

bindings:
	$(COMPONENTIZE) bindings $@

.PHONY: lint
lint: bindings
	cd .. && ruff check && ruff format --check && mypy
