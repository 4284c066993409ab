PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/.installed
# Two files of tests run at once, since many tests wait for processes. Idle threads must then not spin.
PYTEST := OMP_WAIT_POLICY=PASSIVE $(BIN)/python -m pytest -n 2 --dist loadfile --no-loadscope-reorder

.PHONY: install demo cluster quick test page lint bench bench-gpu soak

install: $(READY)

$(READY): pyproject.toml .python-version
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@

demo: $(READY)
	$(BIN)/python jobs/train_det.py --config jobs/demo.yaml

cluster: $(READY)
	$(BIN)/python -m cluster.local

quick: $(READY)
	$(PYTEST) --ignore tests/integration -m "not slow"

test: $(READY)
	$(PYTEST)

web/node_modules: web/package.json
	cd web && npm install --no-audit --no-fund
	touch $@

# The built script is committed, so that users need no Node.js. `make lint` checks that it is up to date.
page: web/node_modules
	cd web && npm run build

lint: $(READY) web/node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	cd web && npm run --silent lint

bench: $(READY)
	$(BIN)/python kernels/benchmark.py
	$(BIN)/python -m benchmarks.model
	$(BIN)/python -m benchmarks.questions
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.overhead
	$(BIN)/python -m benchmarks.scoring
	$(BIN)/python -m benchmarks.loading
	$(BIN)/python -m benchmarks.memory
	$(BIN)/python -m benchmarks.traffic
	$(BIN)/python -m benchmarks.counts
	$(BIN)/python -m benchmarks.bags
	$(BIN)/python -m benchmarks.page

# Installs nothing: it needs only torch, triton, tokenizers, numba, scipy and pytest in $(PYTHON).
bench-gpu: PYTHON = python3
bench-gpu: export PYTHONPATH := .:kernels
bench-gpu:
	$(PYTHON) -m pytest --noconftest tests/kernels/test_operators.py tests/models/test_gpu.py -k "not compiles"
	$(PYTHON) kernels/benchmark.py --device cuda --views 18
	$(PYTHON) -m benchmarks.gpu

# Needs root, to make hosts of namespaces.
soak: $(READY)
	$(BIN)/python -m benchmarks.soak
