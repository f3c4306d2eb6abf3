PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
DEBIAN := $(CURDIR)/.cache/wordnet
APT := apt-get -qq -o Dir::State::Lists="$(DEBIAN)/lists" -o Dir::Cache="$(DEBIAN)/cache" -o Debug::NoLocking=1 \
	-o APT::Sandbox::User="$$(id -un)"

export WNSEARCHDIR ?= $(DEBIAN)/usr/share/wordnet

.PHONY: demo test types pytest reference reproduce benchmark install wordnet clean

demo: wordnet
	@printf '%s\n' a,b dog,wolf car,automobile coffee,cup 'ice cream,dessert' noon,string | $(BIN)/relatum score \
		--pairs - --format table -m hybrid -m hybrid-sim -m walk -m wup -m lin
	@echo
	@$(BIN)/relatum explain coffee cup -m walk

test: EXTRAS := [dev]
test: wordnet
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(MAKE) --no-print-directory -j 2 types pytest

types:
	$(BIN)/mypy

pytest:
	$(BIN)/pytest -n 2 --dist loadfile

reference: EXTRAS := [dev]
reference: install
	$(BIN)/python tests/support/reference.py

reproduce: wordnet
	$(BIN)/python benchmarks/reproduce.py

benchmark: EXTRAS := [bench]
benchmark: wordnet
	$(BIN)/python benchmarks/wordnet.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

install: $(BIN)/python
	@state="$$( (echo '$(EXTRAS)'; cat pyproject.toml) | cksum)"; \
	if [ "$$state" != "$$(cat $(VENV)/installed 2>/dev/null)" ]; then \
		echo "Installing relatum$(EXTRAS) into $(VENV)"; \
		$(BIN)/pip install -q -e ".$(EXTRAS)" && echo "$$state" > $(VENV)/installed; \
	fi

# Debian's package can be had wherever a package mirror can, without root. Elsewhere relatum downloads WordNet itself.
wordnet: install
	@if ! $(BIN)/python -c 'import sys, relatum.ingest.wordnet.finding as w; sys.exit(not w.find())' && command -v apt-get >/dev/null; then \
		echo "Unpacking Debian's wordnet-base into .cache/wordnet"; \
		mkdir -p "$(DEBIAN)/lists/partial" "$(DEBIAN)/cache" && cd "$(DEBIAN)" && \
		{ $(APT) update; $(APT) download wordnet-base && dpkg-deb -x wordnet-base_*.deb . ; } || echo "That failed; relatum will try to download WordNet."; \
		rm -rf "$(DEBIAN)/lists" "$(DEBIAN)/cache" "$(DEBIAN)"/*.deb; \
	fi

clean:
	rm -rf $(VENV) .cache dist
