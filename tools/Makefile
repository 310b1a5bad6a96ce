# SPDX-License-Identifier: GPL-2.0-only
# libupmc and pmcctl. They need no kernel headers beyond the C library's;
# pmcctl needs libelf and json-c.

O ?= ../build
CFLAGS ?= -O2 -g
TOOL_LIBS ?= -lelf -ljson-c

VERSION := $(shell cat ../VERSION)
# Ours first, in case another release's <linux/kpmc.h> is installed.
pmc_cppflags := -D_GNU_SOURCE -DPMC_VERSION='"$(VERSION)"' -I../include/uapi -Ilibupmc/include
pmc_cflags := -std=gnu11 -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes \
	-Wstrict-prototypes -Wno-unused-parameter $(if $(WERROR),-Werror)

library_objects := $(patsubst %.c,$(O)/obj/%.o,$(wildcard libupmc/*.c)) \
	$(patsubst ../%.c,$(O)/obj/%.o,$(wildcard ../common/*.c))
tool_objects := $(patsubst %.c,$(O)/obj/%.o,$(wildcard pmcctl/*.c))

.PHONY: all libraries
.DELETE_ON_ERROR:

all: $(O)/pmcctl $(O)/libupmc.a

$(O)/pmcctl: $(tool_objects) $(O)/libupmc.a
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(TOOL_LIBS)

$(O)/libupmc.a: $(library_objects)
	$(RM) $@
	$(AR) rcs $@ $^

# Only the library sees common/.
$(library_objects): pmc_cppflags += -I..
$(library_objects): pmc_cflags += -fPIC -fvisibility=hidden

$(tool_objects): | libraries
libraries:
	@printf '#include <%s>\n' gelf.h json-c/json.h | $(CC) $(CPPFLAGS) -E - >/dev/null 2>&1 || { \
		echo 'pmcctl needs libelf and json-c: install libelf-dev and libjson-c-dev' >&2; \
		exit 1; }

define compile
@mkdir -p $(@D)
$(CC) $(pmc_cppflags) $(CPPFLAGS) $(pmc_cflags) $(CFLAGS) -MMD -MP -c -o $@ $<
endef

$(O)/obj/%.o: %.c Makefile ../VERSION
	$(compile)

$(O)/obj/common/%.o: ../common/%.c Makefile
	$(compile)

-include $(library_objects:.o=.d) $(tool_objects:.o=.d)
