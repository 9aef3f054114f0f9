# libFuzzer targets. `make fuzz FUZZ=trace` runs one; an input that fails is left in build/fuzz/.

FUZZ       ?= $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_FLAGS ?= -max_total_time=600

$(BUILD)/tests/%_fuzz: $(BUILD)/obj/tests/fuzz/%_fuzz.o $(BUILD)/obj/tests/fuzz/fuzz.o \
                       $(BUILD)/obj/tests/unit/random_trace.o $(ARCHIVE)
	$(call step,LD) $(LINK) -fsanitize=fuzzer $(LIBS)

$(BUILD)/fuzz/journal.corpus: | all
	$(call step,GEN) mkdir $@; CRASHTOOL_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests \
	    $(PYTHON) -B tests/fuzz/journal_seeds.py $@ || { rm -r $@; exit 1; }

.PHONY: fuzz fuzz-quick

fuzz: ## run each fuzzer for ten minutes
	@scripts/install-packages build run test fuzz
	@$(MAKE) -j$(JOBS) $(BUILD)/fuzz/journal.corpus
	@$(MAKE) -j$(JOBS) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' \
	    SANITIZE='$(SANITIZERS) -fsanitize=fuzzer-no-link' $(FUZZ:%=$(BUILD)/fuzz/tests/%_fuzz)
	@set -e; for name in $(FUZZ); do \
	    at=$(BUILD)/fuzz/$$name; mkdir -p $$at.corpus; \
	    G_SLICE=always-malloc G_DEBUG=fatal-criticals $(BUILD)/fuzz/tests/$${name}_fuzz \
	        -artifact_prefix=$$at. -timeout=60 $(FUZZ_FLAGS) $$at.corpus >$$at.log 2>&1 \
	        || { grep -v "^#[0-9]" $$at.log | head -n 60; exit 1; }; \
	    echo "$$name: $$(grep '^Done' $$at.log)"; \
	done

fuzz-quick: ## run each fuzzer briefly, from a fixed seed
	@rm -rf $(BUILD)/fuzz/*.corpus
	@$(MAKE) fuzz FUZZ_FLAGS='-seed=1 -runs=1000'
