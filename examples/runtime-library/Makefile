# A library that embeds crashtool, and an application that only uses that library.

OUT ?= ../../build/examples
# Finds crashtool in this source tree's build, where it is not installed.
CRASHTOOL_FLAGS := $(shell PKG_CONFIG_PATH="$$PKG_CONFIG_PATH:$(CURDIR)/../../build/lib/pkgconfig" \
                       pkg-config --cflags --libs crashtool)

$(OUT)/survey: survey.c $(OUT)/libtally.so
	$(CC) -g survey.c -L$(OUT) -ltally -Wl,-rpath,'$$ORIGIN' -o $@

$(OUT)/libtally.so: tally.c tally.h
	mkdir -p $(OUT)
	$(CC) -g -shared -fPIC tally.c $(CRASHTOOL_FLAGS) -lOpenCL -o $@
