PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --disable-pip-version-check --constraint constraints.txt
PIP_FAILED := { echo "The install failed, and pip's message above says why."; \
	echo "If a package has no build for this Python or needs a compiler, remove .venv and try: make PYTHON=python3.12"; \
	echo "If pip could not connect, check the network, or point PIP_INDEX_URL at a mirror of PyPI."; exit 1; }
PYTEST := $(BIN)/python -m pytest --numprocesses 3 --dist worksteal
# Tests that need more than Python, or start processes. Those of them that concern PostgreSQL start it themselves.
EXTERNAL := browser or linux or node or postgres or process
# These reach the database only through operations that the other tests send too, so one database is enough for them.
ONE_DATABASE := $(addprefix tests/,bench cli client examples mcp page test_docs.py test_install.py api/http/test_large.py \
	scheduler/llm scheduler/test_reply.py search/ranking search/test_text.py search/test_typed_queries.py search/vectors)
TYPESCRIPT := client/typescript
TYPESCRIPT_SOURCE := schema.graphql examples/vercel-ai/agent.ts $(filter-out %/generated.ts,$(wildcard client/operations/* \
	$(addprefix $(TYPESCRIPT)/,*.js *.json *.md src/*.ts src/*/*.ts test/*)))
# Without cached bytecode, every worker and every process that a test starts compiles the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run install demo test test-all lint typescript generated bench faults

## Install, then serve. Pass flags as ARGS="--port 8001".
run: install
	$(BIN)/elysium serve $(ARGS)

install: .venv/installed

## Fill the agent `demo` of a running server with made-up memories.
demo: install
	$(BIN)/elysium demo $(ARGS)

## The quick tests, which need only Python.
test: .venv/installed-dev
	$(PYTEST) -m "not (slow or $(EXTERNAL))" $(ARGS)

# Many of these tests run several processes, and with three at once they come close to their timeouts on two cores.
## Every test, then those of the server again on PostgreSQL. This needs Chromium, Node, PostgreSQL, PgBouncer and Linux.
test-all: .venv/installed-dev
	$(PYTEST) --numprocesses 2 $(ARGS)
	$(PYTEST) -m "not (sqlite_only or $(EXTERNAL))" --database postgres $(addprefix --ignore ,$(ONE_DATABASE)) $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

## Generate the TypeScript client's types, then lint it, compile it with its tests, and pack it. This needs Node.
typescript: $(TYPESCRIPT)/build/elysium-client.tgz

## Write the files that are made from the code again: the schema, the Python client's types and the reference pages.
generated: .venv/installed-dev
	$(BIN)/python -m pytest tests/api/schema/test_schema.py -k committed --regenerate
	$(BIN)/python -m tests.client.generate
	$(BIN)/python -m pytest -k committed --regenerate

## The benchmarks. LOCOMO, BEAM, CHATS and TAU are the paths of those data sets; ARGS=--help lists the options.
bench: .venv/installed-dev
	$(BIN)/python -m bench $(if $(LOCOMO),--locomo $(LOCOMO)) $(if $(BEAM),--beam $(BEAM)) \
		$(if $(CHATS),--chats $(CHATS)) $(if $(TAU),--tau $(TAU)) $(ARGS)

## The fault tests at full length. They need PostgreSQL.
faults: .venv/installed-dev
	$(BIN)/python -m pytest tests/faults --long --capture no $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' \
		|| { echo "Python 3.11 or newer is needed. Name it like this: make PYTHON=python3.12"; exit 1; }
	$(PYTHON) -m venv .venv \
		|| { rm -rf .venv; echo "Python cannot make an environment. On Debian or Ubuntu, install python3-venv."; exit 1; }

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable . || $(PIP_FAILED)
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]' || $(PIP_FAILED)
	@touch $@ .venv/installed

$(TYPESCRIPT)/node_modules/.package-lock.json: $(TYPESCRIPT)/package-lock.json
	cd $(TYPESCRIPT) && npm ci --prefer-offline --ignore-scripts

$(TYPESCRIPT)/build/elysium-client.tgz: $(TYPESCRIPT)/node_modules/.package-lock.json $(TYPESCRIPT_SOURCE)
	rm -rf $(@D) && mkdir $(@D)
	cd $(TYPESCRIPT) && npm pack --loglevel warn --pack-destination build && npm run check
	mv $(@D)/elysium-client-*.tgz $@
