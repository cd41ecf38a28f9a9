PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= $(if $(shell command -v python$(PYTHON_VERSION)),python$(PYTHON_VERSION),python3)
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
# PYTHON is looked up without BIN, which may hold an environment of another version.
ORIGINAL_PATH := $(PATH)
BASE_PYTHON = PATH="$(ORIGINAL_PATH)" $(PYTHON)

# These reach Python through the environment, exactly as they were typed.
override DATA := $(value DATA)
override TEST := $(value TEST)
override PAN18 := $(value PAN18)
override PAN21 := $(value PAN21)
override PAN24 := $(value PAN24)
override PAN25 := $(value PAN25)
override TEXTS := $(value TEXTS)
override TRIAL := $(value TRIAL)
override SETTINGS := $(value SETTINGS)
override MODEL := $(value MODEL)
export DATA MODEL TEST PROFILE SETTINGS MINUTES PARTS CNN NEURAL PAIRS PAN18 PAN21 PAN24 PAN25 TEXTS TRIAL TORCH_INDEX
export PATH := $(BIN):$(PATH)
# LightGBM's threads spin while they wait for each other, which is ruinous on a busy machine.
export GOMP_SPINCOUNT ?= 10000
# Set-up compiles no bytecode, so Python must cache it at first import; torch takes seconds otherwise.
unexport PYTHONDONTWRITEBYTECODE

# Runs the experiment that the target names. Each listed variable that is set becomes its option:
# DATA=pan21.zip becomes --data=pan21.zip.
option = $(if $($1),--$(shell echo $1 | tr A-Z a-z)="$$$1")
experiment = "$(BIN)/python" -m stylechange.experiments $@ $(foreach name,$1,$(call option,$(name)))

.PHONY: help check-python reproduce reproduce-2018 tune claims leaderboard editions general attribution forms course-data pan21 pan21-neural pan25 bench test lint sync notebooks unit lab assignments export outputs docs book wheel lock
.NOTPARALLEL:

help: ## list the targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1: /p' Makefile

check-python:
	@$(BASE_PYTHON) -c 'import sys; v = "%d.%d" % sys.version_info[:2]; sys.exit(v != "$(PYTHON_VERSION)" and "Python $(PYTHON_VERSION) is required, but %s is %s: run make PYTHON=/path/to/python$(PYTHON_VERSION)" % (sys.executable, v))'

# Installs the package and the listed extras of settings.ini, unless they are installed. `bert` has torch.
install = $(BASE_PYTHON) -P -u stylechange/experiments/setup_environment.py "$(VENV)" $1

# For example, setup-dev+bert installs those two extras.
setup-%: check-python
	@$(call install,$(subst +, ,$*))

# Exit status 3 of locate-corpus means that the corpus can't be downloaded.
reproduce: setup-experiments ## regenerate the tables and figures [DATA=directory-or-zip] [TEST=directory] [PROFILE=full|quick|stored|sample] [SETTINGS=file]
	@if [ -z "$$DATA" ] && [ "$$PROFILE" != stored ] && [ "$$PROFILE" != sample ]; then \
	  "$(BIN)/python" -m stylechange.experiments locate-corpus; status=$$?; \
	  if [ $$status = 3 ]; then PROFILE=stored; \
	  elif [ $$status != 0 ]; then exit $$status; fi; \
	fi; \
	if [ "$$PROFILE" != stored ]; then $(call install,bert) || exit; fi; \
	$(call experiment,DATA TEST SETTINGS) $${PROFILE:+--profile="$$PROFILE"}

reproduce-2018: setup-experiments+zlatkova+bert ## the same for Zlatkova et al. [DATA=pan18] [PAN21=...] [PAN24=...] [PAN25=...] [CNN=0] [PARTS=table4.cnn] [PROFILE=...]
	@$(call experiment,DATA PROFILE CNN PAN21 PAN24 PAN25 PARTS)

tune: setup-notebooks+bert ## try the paper's candidates, and search for LightGBM's settings [DATA=...] [MINUTES=6] [PROFILE=...]
	@$(call experiment,DATA PROFILE MINUTES)

claims: setup-experiments+bert ## test the paper's claims [DATA=...] [PROFILE=...]
	@$(call experiment,DATA PROFILE)

leaderboard: setup-experiments+bert ## score the shipped models [DATA=directory-or-zip] [PROFILE=...]
	@$(call experiment,DATA PROFILE)

.PHONY: comparisons
comparisons: setup-experiments ## concatenate a pair's rates, or compare them [DATA=...] [PROFILE=...]
	@$(call experiment,DATA PROFILE)

editions: setup-experiments$(if $(filter-out 0,$(NEURAL) $(PAIRS)),+bert) ## train and score the joint models on later editions: [PAN24=directory-or-zip] [PAN25=...] [NEURAL=1] [PAIRS=1]
	@$(call experiment,PAN24 PAN25 NEURAL PAIRS)

general: setup-experiments ## rebuild and score the default model: TEXTS=directory TRIAL=directory PAN21=directory-or-zip PAN24=...
	@$(call experiment,TEXTS TRIAL PAN21 PAN24)

attribution: setup-experiments ## refit and score the calibration of compare: TEXTS=directory [TRIAL=directory]
	@$(call experiment,TEXTS TRIAL)

forms: setup-experiments+dev ## score detect on the same documents as PDF, Word, LaTeX and more: TRIAL=directory
	@$(call experiment,TRIAL)

course-data: setup-experiments+bert ## rewrite the real numbers in nbs/data, after make reproduce [DATA=...] [MODEL=directory]
	@$(call experiment,DATA MODEL)

pan21: setup-core ## rebuild that shipped model, in minutes: DATA=directory-or-zip
	"$(BIN)/stylechange" train "$${DATA:?name the corpus}" --system joint -o stylechange/data/models/$@

pan21-neural: setup-experiments+bert ## rebuild that one, in hours, or minutes on a GPU; it resumes: DATA=directory-or-zip
	@$(call experiment,DATA)

pan25: setup-experiments ## score the sentence-level model, and with TEXTS rebuild it first: PAN25=directory-or-zip TRIAL=directory [TEXTS=directory] [MODEL=baseline]
	@$(call experiment,PAN25 TEXTS TRIAL MODEL)

bench: setup-notebooks+dev+bert+bench ## measure speed and memory [DATA=directory-or-zip] [TRIAL=directory] [PARTS=races,growth,compare,calls,chapters]
	@$(call experiment,DATA TRIAL PARTS)

lab: setup-notebooks+bert ## open the chapters in JupyterLab
	"$(BIN)/jupyter" lab --ServerApp.root_dir=. nbs/index.ipynb

assignments: setup-assignments+bert ## write the chapters and the project without solutions, for nbgrader
	@$(call experiment,)

test: lint sync notebooks unit ## run every check [DATA=directory-or-zip adds the PAN 2021 tests]

lint: setup-experiments+dev
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# nbdev-export would also overwrite the docstring of stylechange/__init__.py and write llms.txt.
EXPORT = "$(BIN)/python" -c 'from nbdev.doclinks import nbglob; from nbdev.export import nb_export; nbglob().sorted().map(nb_export)'

# Exports into a copy, so that a failing check changes nothing.
sync: setup-dev
	@copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && \
	cp -R nbs stylechange pyproject.toml "$$copy" && \
	(cd "$$copy" && rm $$(grep -rl "^# AUTOGENERATED" --include="*.py" stylechange) && $(EXPORT)) && \
	diff -r -x __pycache__ -x _modidx.py stylechange "$$copy/stylechange" || \
	{ echo "stylechange/ differs from the notebooks: run make export"; exit 1; }

# A test process for each core, so each gets one thread.
PYTEST = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 "$(BIN)/pytest" -q -n auto --maxprocesses 4
notebooks: setup-notebooks+dev+bert
	$(PYTEST) tests/test_notebooks.py

# By default xdist schedules the files with the fewest tests last, and those are the slowest.
unit: setup-notebooks+dev+bert
	$(PYTEST) --dist loadfile --no-loadscope-reorder --ignore tests/test_notebooks.py

export: setup-dev ## format the notebooks and write stylechange/ from them
	"$(BIN)/ruff" format
	"$(BIN)/nbdev-clean"
	$(EXPORT)

# With no DATA and an empty cache, so that no text of a corpus is stored.
NBS ?= nbs/*.ipynb nbs/[0-9]*/*.ipynb
outputs: setup-notebooks+dev+bert export ## run chapters and store their outputs [NBS=notebooks]
	@cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
	DATA= STYLECHANGE_CACHE="$$cache" TQDM_DISABLE=1 HF_HUB_DISABLE_PROGRESS_BARS=1 \
	"$(BIN)/python" -m stylechange.experiments.exercises.notebooks $(NBS)
	"$(BIN)/python" -m stylechange.experiments.glossary
	"$(BIN)/nbdev-clean"

docs: setup-experiments ## copy the current tables into the README and docs/
	@$(call experiment,)

book: setup-dev ## render the chapters, the docs and the API as a site in _site/
	@copy=$$(mktemp -d) && trap 'rm -rf "$$copy"' EXIT && \
	cp -R nbs docs figures LICENSE CITATION.cff "$$copy" && \
	cat README.md docs/book/contents.txt > "$$copy/index.md" && \
	"$(BIN)/sphinx-build" -q -c docs/book -d "$$copy/doctrees" "$$copy" "$$copy/_site" && \
	rm -rf _site && mv "$$copy/_site" _site
	@echo "Open _site/index.html"

wheel: setup-dev ## build dist/*.whl
	"$(BIN)/python" -m build

# torch selects its own GPU libraries. Leaving them out lets a CPU build satisfy the lock.
lock: ## resolve requirements.lock again, to the latest releases; needs uv
	@resolved=$$(uv pip compile setup.py --all-extras --quiet --no-header --no-annotate \
	  --python-version $(PYTHON_VERSION)) && \
	echo "$$resolved" | grep -Ev '^(nvidia-|cuda-|triton)' > requirements.lock
