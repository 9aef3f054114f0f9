# Installing, and Debian packages. The parts find each other by their places below the prefix.

PREFIX ?= /usr/local

MANUAL := README.md CHANGELOG.md packaging/nginx.conf $(wildcard docs/*.* docs/*/*)

# Files, by their paths below both $(BUILD) and the prefix.
built = $(patsubst $(BUILD)/%,%,$(1))
RECORDER_FILES := $(call built,$(RECORDER) $(AUDIT) $(CUDA_STAND_IN) $(HANDLER) $(SENDER) $(SDK)) \
                  share/man/man3/crashtool.3
TOOL_FILES     := $(call built,$(TOOL) $(WORKER) $(INSPECTOR) $(SYNTAX) $(PTX_DRIVER)) \
                  share/man/man1/crashtool.1 share/bash-completion/completions/crashtool \
                  lib/systemd/system/crashtool.service \
                  $(addprefix share/doc/crashtool/,$(MANUAL))

$(BUILD)/share/man/man1/crashtool.1: packaging/crashtool.1.in $(TOOL)
	$(call step,GEN) $(TOOL) describe man | \
	    sed -e 's/@VERSION@/$(VERSION)/' -e '/@VERBS@/{r /dev/stdin' -e 'd}' $< >$@

$(BUILD)/share/man/man3/crashtool.3: packaging/crashtool.3.in $(FLAGS_FILE)
	$(call step,GEN) sed 's/@VERSION@/$(VERSION)/' $< >$@

$(BUILD)/share/bash-completion/completions/crashtool: packaging/completion.bash $(TOOL)
	$(call step,GEN) { sed 1d $<; $(TOOL) describe bash; } >$@

$(BUILD)/lib/systemd/system/%: packaging/%
	$(call step,CP) cp $< $@

$(BUILD)/share/doc/crashtool/%: %
	$(call step,CP) cp $< $@

define install_files
	@set -e; for file in $(1); do \
	    mode=644; case $$file in bin/* | libexec/*) mode=755;; esac; \
	    install -D -m $$mode $(BUILD)/$$file '$(DESTDIR)$(PREFIX)'/$$file; \
	done
endef

.PHONY: install install-recorder install-tool uninstall deb reference

install: install-recorder install-tool ## install below PREFIX (/usr/local), staged in DESTDIR
	@echo "Installed in $(DESTDIR)$(PREFIX). To check this machine, run: crashtool doctor"

install-recorder: $(addprefix $(BUILD)/,$(RECORDER_FILES))
	$(call install_files,$(RECORDER_FILES))

install-tool: $(addprefix $(BUILD)/,$(TOOL_FILES))
	$(call install_files,$(TOOL_FILES))
	@sed -i 's|/usr/bin/crashtool|$(PREFIX)/bin/crashtool|' \
	    '$(DESTDIR)$(PREFIX)/lib/systemd/system/crashtool.service'

uninstall: ## remove what `make install` put there; reports are left alone
	@for file in $(RECORDER_FILES) $(TOOL_FILES); do rm -f '$(DESTDIR)$(PREFIX)'/$$file; done
	@for folder in libexec/crashtool $(addprefix share/doc/crashtool/,docs/reference docs packaging) \
	        share/doc/crashtool; do \
	    rmdir '$(DESTDIR)$(PREFIX)'/$$folder 2>/dev/null || true; \
	done

deb: ## build the packages crashtool and crashtool-recorder in build/deb/
	@scripts/install-packages build deb
	@rm -rf $(BUILD)/deb
	@$(MAKE) -j$(JOBS) install-recorder PREFIX=/usr DESTDIR=$(BUILD)/deb/crashtool-recorder
	@$(MAKE) -j$(JOBS) install-tool PREFIX=/usr DESTDIR=$(BUILD)/deb/crashtool
	@packaging/make-deb $(VERSION) $(BUILD)/deb/crashtool-recorder
	@packaging/make-deb $(VERSION) $(BUILD)/deb/crashtool

reference: $(TOOL) ## write the verbs' help into docs/reference/commands.md
	@sed -i '/^<!-- `make reference` writes the rest/q' docs/reference/commands.md
	@$(TOOL) describe markdown >>docs/reference/commands.md
