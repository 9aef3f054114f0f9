# Tests, benchmarks and linters.

UNIT_SOURCES    := $(wildcard tests/unit/*_test.c)
SUPPORT_SOURCES := $(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/*.c))
UNIT_TESTS      := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/tests/%)
SANITIZERS      := -fsanitize=address,undefined -fno-sanitize-recover=all

# One more than there are cores, as many tests wait for a hang or a server.
PYTEST = CRASHTOOL_BUILD=$(abspath $(BUILD)) $(PYTHON) -B -m pytest -q -n $$(($(JOBS) + 1))
QUICK  := -m 'not slow and not exhaustive'

$(BUILD)/tests/%_test: $(BUILD)/obj/tests/unit/%_test.o $(call objects_of,$(SUPPORT_SOURCES)) \
                       $(ARCHIVE)
	$(call step,LD) $(LINK) $(LIBS) -lcmocka

.PHONY: test-programs check test test-full test-exhaustive test-sanitized test-aarch64 bench lint lint-web format tidy

test-programs: all $(UNIT_TESTS)

check: ## run the unit and end-to-end tests, and install nothing
	@$(MAKE) -j$(JOBS) test-programs
	@$(PYTEST) $(QUICK)

test: ## install what is missing, then `make check`
	@scripts/install-packages build run test
	@$(MAKE) check

test-full: MARK := slow and not exhaustive
test-exhaustive: MARK := exhaustive
test-exhaustive: export WITH_SYCL := 1

test-full: ## run the slower suites, which `make test` leaves out
test-exhaustive: ## minimize and export every crashing program
test-full test-exhaustive:
	@scripts/install-packages build run test test-full
	@$(MAKE) -j$(JOBS) test-programs
	@scripts/extra-drivers >/dev/null || echo "The tests that need those drivers are skipped."
	@$(PYTEST) -m '$(MARK)' -rfEsR

# The worker stays as it is: under a sanitizer it would no longer fault as the application did.
SANITIZED := $(BUILD)/sanitized
SANITIZED_TESTS := tests/unit tests/e2e/test_command_line.py tests/e2e/test_server_buckets.py

test-sanitized: ## run the unit tests and the main job under ASan and UBSan
	@scripts/install-packages build run test
	@$(MAKE) -j$(JOBS) $(WORKER)
	@$(MAKE) -j$(JOBS) BUILD=$(SANITIZED) SANITIZE='$(SANITIZERS)' CFLAGS='-O0 -g' test-programs
	@cp $(WORKER) $(SANITIZED)/libexec/crashtool/
	@G_SLICE=always-malloc CRASHTOOL_BUILD=$(abspath $(SANITIZED)) \
	    $(PYTHON) -B -m pytest -q -n $(JOBS) $(QUICK) $(SANITIZED_TESTS)

test-aarch64: ## cross-build for aarch64, and run what can run under qemu-user
	@scripts/install-packages build aarch64
	@$(MAKE) -j$(JOBS) all
	@scripts/test-aarch64 $(BUILD) $(JOBS)

# Each tests/bench/bench_NAME.py prints one table; `make bench BENCH=NAME` runs that one.
BENCH ?= $(patsubst tests/bench/bench_%.py,%,$(wildcard tests/bench/bench_*.py))

bench: ## measure speed, as ratios taken side by side
	@scripts/install-packages build run test test-full bench
	@$(MAKE) -j$(JOBS) all
	@set -e; for name in $(BENCH); do \
	    CRASHTOOL_BUILD=$(abspath $(BUILD)) PYTHONPATH=tests \
	        $(PYTHON) -B tests/bench/bench_$$name.py; \
	done

C_FILES = $(shell find $(SOURCE_FOLDERS) tests examples -name '*.[ch]' 2>/dev/null)
SCRIPTS = $(shell grep -rlE '^#!.*\b(ba)?sh$$' .ci scripts examples export tests packaging \
              --exclude='*.py' 2>/dev/null)

# Warnings show only as files are compiled, so this is a folder of its own, or one that is still empty.
LINT_BUILD ?= $(BUILD)/lint

lint: ## check formatting, warnings and what the linters find
	@scripts/install-packages build test lint
	@clang-format --dry-run --Werror $(C_FILES)
	@$(PYTHON) -m flake8 . scripts/check-layout
	@scripts/check-layout
	@shellcheck $(SCRIPTS)
	@$(MAKE) lint-web
	@$(MAKE) -j$(JOBS) BUILD=$(LINT_BUILD) WERROR=-Werror test-programs
	@$(MAKE) -j$(JOBS) -k tidy

# A Node.js other than Debian's does not look for modules where Debian's eslint has its own.
lint-web:
	@tsc --project tsconfig.json
	@NODE_PATH=/usr/share/nodejs:/usr/lib/nodejs eslint --format unix web-static

format: ## lay out all C as `make lint` wants it
	@clang-format -i $(C_FILES)

tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

# The crashing programs are built as users build theirs, with none of the project's flags.
TIDY_FLAGS = $(SOURCE_FLAGS)
$(BUILD)/tidy/tests/apps/%.ok $(BUILD)/tidy/examples/%.ok: TIDY_FLAGS = -Wall -Wextra -Icollector/recorder

# With its default budget for each function, the analyzer takes ten times as long.
ANALYZER_FLAGS := -Xclang -analyzer-config -Xclang max-nodes=20000

TIDY_FLAGS_FILE := $(BUILD)/tidy/flags

$(TIDY_FLAGS_FILE): always
	$(call record_flags,$(SOURCE_FLAGS) $(ANALYZER_FLAGS))

$(BUILD)/tidy/%.ok: %.c .clang-tidy tests/apps/.clang-tidy $(TIDY_FLAGS_FILE)
	$(call step,TIDY) clang-tidy --quiet $< -- $(TIDY_FLAGS) $(ANALYZER_FLAGS) 2>$@.log \
	    || { cat $@.log; exit 1; }
	@$(CC) $(TIDY_FLAGS) -MM -MP -MT $@ -MF $@.d $< 2>/dev/null
	@touch $@
