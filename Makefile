# `make help` lists the targets. A new source file is picked up from its folder.

VERSION := 0.2.0
BUILD   ?= build
JOBS    ?= $(shell nproc)
# Debian's own Python, which sees the packaged PyOpenCL and pytest.
PYTHON  ?= /usr/bin/python3

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-print-directory

# ---- Flags

PACKAGES := glib-2.0 jansson yajl nettle libarchive libzstd liblz4 sqlite3 libdw libelf \
            libcurl libmicrohttpd gmime-3.0 libseccomp libunwind-ptrace libunwind-generic
LLVM ?= $(patsubst %/include/clang-c,%,\
            $(lastword $(shell ls -dv /usr/lib/llvm-*/include/clang-c 2>/dev/null)))

PACKAGE_INCLUDES := $(shell pkg-config --cflags-only-I $(PACKAGES) 2>/dev/null)
PACKAGE_LIBS     := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null)

CFLAGS ?= -O2 -g
SOURCE_FLAGS := -std=gnu11 -D_GNU_SOURCE -DCRASHTOOL_VERSION='"$(VERSION)"' \
                -DCL_TARGET_OPENCL_VERSION=300 -I. $(PACKAGE_INCLUDES:-I%=-isystem %) \
                $(if $(LLVM),-isystem $(LLVM)/include) -fno-strict-aliasing -pthread \
                -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes $(WERROR)
LIBS := -Wl,--as-needed $(PACKAGE_LIBS) -liberty -lm -pthread

COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
LINK    = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) $(filter %.o %.a,$^) -o $@

# `make V=1` prints whole commands.
step = @mkdir -p $(@D)$(if $(V),; set -x,; echo "  $(1) $@");

# ---- What is built from what

sources_in = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))

SOURCE_FOLDERS   := core api process stack source collector runner diagnosis check compare \
                    minimizer export import db upload announce triage jobs view server cli
RECORDER_SOURCES := $(call sources_in,collector/recorder source/includes api/*/capture) \
                    $(wildcard api/capture.c) core/trace/table.c api/table.c
AUDIT_SOURCES    := $(call sources_in,collector/audit api/*/audit)
TOOL_SOURCES     := $(call sources_in,cli)
WORKER_SOURCES   := $(call sources_in,runner/worker api/*/worker) $(wildcard api/worker.c)
INSPECTOR_SOURCES := $(call sources_in,runner/inspector)
SYNTAX_SOURCES   := $(call sources_in,source/clang/syntax)
PTX_SOURCES      := $(call sources_in,api/cuda/ptx)
SENDER_SOURCES   := $(call sources_in,upload/sender)
HANDLER_SOURCES  := $(wildcard collector/handler/main.c)

# All else goes into one archive, from which each program takes what it uses.
SHARED_SOURCES := $(filter-out collector/recorder/% api/opencl/capture/% api/cuda/capture/% api/capture.c \
                      $(TOOL_SOURCES) $(SENDER_SOURCES) $(WORKER_SOURCES) $(PTX_SOURCES) \
                      $(INSPECTOR_SOURCES) $(SYNTAX_SOURCES) $(HANDLER_SOURCES) $(AUDIT_SOURCES),\
                      $(call sources_in,$(SOURCE_FOLDERS)))

ARCHIVE  := $(BUILD)/obj/shared.a
TOOL     := $(BUILD)/bin/crashtool
RECORDER := $(BUILD)/lib/libcrashtool.so
AUDIT    := $(BUILD)/lib/libcrashtool-audit.so
SDK      := $(BUILD)/include/crashtool.h $(BUILD)/lib/pkgconfig/crashtool.pc
HANDLER  := $(BUILD)/libexec/crashtool/crashtool-handler
SENDER   := $(BUILD)/libexec/crashtool/crashtool-sender
WORKER   := $(BUILD)/libexec/crashtool/crashtool-worker
INSPECTOR := $(BUILD)/libexec/crashtool/crashtool-inspector
SYNTAX   := $(BUILD)/libexec/crashtool/crashtool-syntax

.PHONY: all
all: $(TOOL) $(RECORDER) $(HANDLER) $(SENDER) $(SYNTAX) ## build everything

# A file that changes only with the flags, the version among them, so that what they made is redone.
record_flags = @mkdir -p $(@D); flags='$(subst ','\'',$(1))'; \
    [ "$$flags" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$flags" >$@

.PHONY: always
FLAGS_FILE := $(BUILD)/obj/flags
ALL_FLAGS  := $(CC) $(filter-out -Werror,$(SOURCE_FLAGS)) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) $(SANITIZE_RECORDER) $(LDFLAGS)

$(FLAGS_FILE): always
	$(call record_flags,$(ALL_FLAGS))

$(BUILD)/obj/%.o: %.c $(FLAGS_FILE)
	$(call step,CC) $(COMPILE) $(SANITIZE)

# The pages go into the program. Their folders are named too, so that a removed file is noticed.
PAGES := $(sort $(shell find web-static -type f 2>/dev/null))

$(BUILD)/obj/pages.o: scripts/embed-pages server/pages.h $(FLAGS_FILE) $(shell find web-static 2>/dev/null)
	$(call step,CC) scripts/embed-pages $(PAGES) | $(CC) -I. $(CFLAGS) -x c -c - -o $@

$(BUILD)/obj/export/suite/suite.o: export/suite/run

$(ARCHIVE): $(call objects_of,$(SHARED_SOURCES)) $(BUILD)/obj/pages.o
	$(call step,AR) rm -f $@; $(AR) qcs $@ $^

$(TOOL): $(call objects_of,$(TOOL_SOURCES)) $(ARCHIVE)
	$(call step,LD) $(LINK) $(LIBS)

# The recorder lives in other people's processes: it links libc alone and hides its symbols.
# It copies words that were just stored one by one, on which a vector's load stalls.
$(BUILD)/obj/pic/%.o: %.c $(FLAGS_FILE)
	$(call step,CC) $(COMPILE) $(SANITIZE_RECORDER) -fPIC -fvisibility=hidden -fno-tree-vectorize

$(RECORDER): $(patsubst %.c,$(BUILD)/obj/pic/%.o,$(RECORDER_SOURCES))
	$(call step,LD) $(CC) $(CFLAGS) $(SANITIZE_RECORDER) $(LDFLAGS) -shared \
	    -static-libgcc -Wl,-z,nodelete -Wl,-z,now $(filter %.o,$^) -o $@

$(RECORDER): private override LDFLAGS += -Wl,-soname,libcrashtool.so \
    -Wl,--version-script=api/opencl/capture/loader_versions.map

$(AUDIT): $(patsubst %.c,$(BUILD)/obj/pic/%.o,$(AUDIT_SOURCES))
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) -shared $^ -o $@

# An empty library in the place of CUDA's driver. The audit library knows the two that it needs.
CUDA_STAND_IN := $(BUILD)/lib/crashtool/libcuda-stand-in.so
EMPTY_LIBRARY  = $(CC) -shared -nostdlib -x c /dev/null -x none -o $@

$(BUILD)/obj/names/%.so:
	$(call step,LD) $(EMPTY_LIBRARY) -Wl,-soname,$(@F)

$(CUDA_STAND_IN): $(BUILD)/obj/names/libcrashtool-recorder.so $(BUILD)/obj/names/libcrashtool-real-cuda.so
	$(call step,LD) $(EMPTY_LIBRARY) -Wl,-soname,libcuda.so.1 -Wl,-z,nodelete -Wl,--no-as-needed $^

# The device `ptx`, which is a driver of CUDA's.
PTX_DRIVER := $(BUILD)/lib/crashtool/ptx/libcuda.so.1
PTX_SHARED := api/cuda/compile/nvrtc.c api/cuda/binary/fatbin.c core/base/list.c

$(PTX_DRIVER): $(patsubst %.c,$(BUILD)/obj/pic/%.o,$(PTX_SOURCES) $(PTX_SHARED))
	$(call step,LD) $(CC) $(CFLAGS) $(SANITIZE_RECORDER) $(LDFLAGS) -shared $^ -o $@ $(LIBS) \
	    -Wl,-soname,libcuda.so.1 -Wl,-Bsymbolic -Wl,--exclude-libs,ALL -Wl,-z,defs -Wl,-z,nodelete

$(BUILD)/obj/pic/api/cuda/ptx/runtime/building.o: api/cuda/ptx/runtime/prelude.h

$(BUILD)/include/%.h: collector/recorder/%.h
	$(call step,CP) cp $< $@

$(BUILD)/lib/pkgconfig/%.pc: collector/recorder/%.pc.in $(FLAGS_FILE)
	$(call step,GEN) sed 's/@VERSION@/$(VERSION)/' $< >$@

all: $(AUDIT) $(CUDA_STAND_IN) $(PTX_DRIVER) $(SDK)

$(HANDLER): $(call objects_of,$(HANDLER_SOURCES)) $(ARCHIVE)
	$(call step,LD) $(LINK) $(LIBS)

$(SENDER): $(call objects_of,$(SENDER_SOURCES)) $(ARCHIVE)
	$(call step,LD) $(LINK) $(LIBS)

$(WORKER): $(call objects_of,$(WORKER_SOURCES)) $(ARCHIVE)
	$(call step,LD) $(LINK) $(LIBS) -lOpenCL

$(INSPECTOR): $(call objects_of,$(INSPECTOR_SOURCES)) $(ARCHIVE)
	$(call step,LD) $(LINK) $(LIBS)

all: $(WORKER) $(INSPECTOR)

$(SYNTAX): $(call objects_of,$(SYNTAX_SOURCES)) $(ARCHIVE)
	$(call step,LD) $(LINK) $(LIBS) $(if $(LLVM),-L$(LLVM)/lib) -lclang

-include $(shell find $(BUILD)/obj $(BUILD)/tidy -name '*.d' 2>/dev/null)

include tests/tests.mk
include tests/fuzz/fuzz.mk
include packaging/packaging.mk

# ---- For people

.PHONY: demo demo-cuda clean help

demo: ## install what is missing, crash an example and carry it through to the mail
	@scripts/install-packages build run
	@$(MAKE) -j$(JOBS) all
	@examples/demo $(BUILD)

demo-cuda: ## likewise for a PyCUDA program, with no GPU
	@scripts/install-packages build run
	@$(MAKE) -j$(JOBS) all
	@examples/demo-cuda $(BUILD)

clean: ## remove what was built
	rm -rf $(BUILD)

help: ## list the targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1\t\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 18
