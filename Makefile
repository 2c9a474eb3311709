# Each target sets up .venv itself. docs/share.md and docs/results.md describe the variables.

PYTHON ?= python3
VENV ?= .venv

DATA ?= $(firstword $(wildcard data ../shared/data) data)
CADEC ?= $(DATA)/CADEC.v2.zip
CADEC_SPLIT ?= $(DATA)/cadec-split
TAC ?= $(DATA)/tac2017adr
CHIA ?= $(DATA)/chia
DOWNLOADS ?= data

DEVICE ?= auto
RUNS ?= runs
VECTORS ?= $(if $(INIT),,$(wildcard $(addprefix embeddings/*.,bin vec txt bin.gz vec.gz txt.gz)))

# A quoted path, with ~ expanded whether or not the shell did so.
path = "$(if $(filter ~/%,$(firstword $(1))),$(HOME)$(patsubst ~/%,/%,$(1)),$(1))"
on = $(filter-out 0 no false,$(1))

where-share = $(if $(SHARE),--data $(call path,$(SHARE))) $(if $(EDITION),--edition $(EDITION))
where-cadec = --data $(call path,$(CADEC)) --cadec-split $(call path,$(CADEC_SPLIT))
where-tac = --data $(call path,$(TAC))
where-chia = --data $(call path,$(CHIA))
where-notes = --data $(call path,$(DOWNLOADS))
where-psytar = $(if $(PSYTAR),--data $(call path,$(PSYTAR)))

results = $(if $(RESULTS),--results $(call path,$(RESULTS)))
peers = $(if $(PEERS),--peers $(call path,$(PEERS)))
COMMON = $(results) --device $(DEVICE) --runs $(call path,$(RUNS)) $(addprefix --set ,$(SET)) \
	$(if $(LABELS),--labels "$(LABELS)")

several-vectors = $(and $(filter file,$(origin VECTORS)),$(word 2,$(VECTORS)))
OPTIONS = $(if $(several-vectors),$(error embeddings/ holds several files. Choose one with VECTORS=FILE)) \
	$(addprefix --seed ,$(SEEDS)) $(if $(TYPES),--types $(call path,$(TYPES))) \
	$(addprefix --vary ,$(VARY)) $(COMMON) $(if $(VECTORS),--set vectors=$(call path,$(VECTORS))) \
	$(if $(call on,$(PAPER_SETTING)),--paper-setting) $(if $(call on,$(RECORD)),--record) \
	$(if $(call on,$(FROM_SCRATCH)),--from-scratch) $(if $(INIT),--init $(call path,$(INIT)))

TRAIN = train-share train-cadec train-tac train-chia
.PHONY: install demo test lint baselines fuzzybio ensembles link-cadec bench-linker bench corpus starter name-encoder coding adapting $(TRAIN)

install: $(VENV)/installed

$(VENV)/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

demo: install
	@$(VENV)/bin/python -m experiments.demo

test: install
	$(VENV)/bin/python -m pytest --numprocesses 2 --dist loadfile

lint: install
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

$(TRAIN): train-%: install
	@$(VENV)/bin/python -m experiments.run $* $(where-$*) $(addprefix --preset ,$(PRESET)) $(OPTIONS)

baselines: install
	$(if $(CORPUS),,$(error Name a corpus: CORPUS=cadec, tac, chia, share, or a folder made by disco-ner split))
	@$(VENV)/bin/python -m experiments.run $(call path,$(CORPUS)) $(where-$(CORPUS)) --baselines $(OPTIONS)

fuzzybio: install
	$(if $(CORPUS),,$(error Name a corpus: CORPUS=cadec, share, psytar, or the path of one))
	@$(VENV)/bin/python -m experiments.fuzzybio $(call path,$(CORPUS)) $(COMMON) \
		$(if $(filter cadec,$(CORPUS)),--data $(call path,$(CADEC)),$(where-$(CORPUS))) \
		$(addprefix --folds ,$(FOLDS)) $(addprefix --fold ,$(FOLD)) $(addprefix --row ,$(ROW)) \
		$(if $(TERMINOLOGY),--terminology $(call path,$(TERMINOLOGY))) \
		$(if $(MAPPING),--mapping $(call path,$(MAPPING))) \
		$(addprefix --tagger-encoder ,$(TAGGER_ENCODER)) $(addprefix --linker-encoder ,$(LINKER_ENCODER))

ensembles: install
	$(if $(CORPUS),,$(error Name a corpus: CORPUS=cadec, tac or chia))
	@$(VENV)/bin/python -m experiments.ensembles $(CORPUS) $(where-$(CORPUS)) $(results) \
		$(if $(LABELS),--labels "$(LABELS)")

link-cadec: install
	@$(VENV)/bin/python -m experiments.linking accuracy $(where-cadec) --device $(DEVICE) $(results)

bench-linker: install
	@$(VENV)/bin/python -m experiments.linking speed $(results)

corpus: install
	@$(VENV)/bin/python -m experiments.notes $(call path,$(DOWNLOADS)) $(call path,$(RUNS))/corpus

starter: install
	@$(VENV)/bin/python -m experiments.starter $(call path,$(DOWNLOADS)) --device $(DEVICE) \
		--runs $(call path,$(RUNS)) $(results) $(if $(call on,$(DEV_ONLY)),--dev-only) $(peers) \
		$(if $(BY_PEOPLE),--by-people $(call path,$(BY_PEOPLE)))

name-encoder: install
	@$(VENV)/bin/python -m experiments.coding train $(call path,$(DOWNLOADS))

coding: install
	@$(VENV)/bin/python -m experiments.coding score $(call path,$(DOWNLOADS)) $(results) \
		--part $(if $(call on,$(DEV_ONLY)),dev,test) $(if $(CODIESP),--codiesp $(call path,$(CODIESP)))

adapting: install
	$(if $(CORPUS),,$(error Name a corpus: CORPUS=cadec or chia))
	@$(VENV)/bin/python -m experiments.adapting $(CORPUS) $(where-$(CORPUS)) $(addprefix --seed ,$(SEEDS)) \
		--device $(DEVICE) $(results)

bench: CORPUS ?= notes
bench: install
	@$(VENV)/bin/python -m experiments.bench $(call path,$(CORPUS)) $(where-$(CORPUS)) $(results) \
		--runs $(call path,$(RUNS)) $(addprefix --set ,$(SET)) $(addprefix --preset ,$(PRESETS)) \
		$(addprefix --seconds ,$(DURATION)) $(peers) $(if $(RELEASED),--released $(call path,$(RELEASED)))
