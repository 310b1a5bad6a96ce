# SPDX-License-Identifier: GPL-2.0-only
# Extends tools/Makefile, and is run from there, so that the fuzzers get the product's own
# sources and flags. ./run passes O, and asks for $(O)/NAME_fuzz.

CC := clang
CFLAGS := -O1 -gline-tables-only -fno-omit-frame-pointer -U_FORTIFY_SOURCE \
	-fsanitize=address,undefined -fno-sanitize-recover=all
include Makefile

here := ../selftests/fuzz
support := $(patsubst $(here)/%.c,$(O)/fuzz/%.o,$(filter-out %_fuzz.c,$(wildcard $(here)/*.c)))
product := $(library_objects) $(util_objects) $(filter-out %/main.o,$(tool_objects))
# An input may name any path, so the product gets these from sandbox.c.
sandboxed := access faccessat fopen ioctl open opendir scandir stat

.SECONDARY:

# Coverage of the checks would only distract the search.
$(product): pmc_cflags += -fsanitize=fuzzer-no-link
$(product): $(here)/Makefile

$(O)/product.a: $(product)
	$(RM) $@
	$(AR) rcs $@ $^
	objcopy $(foreach name,$(sandboxed),--redefine-sym $(name)=sandbox_$(name)) $@

$(O)/support.a: $(support)
	$(RM) $@
	$(AR) rcs $@ $^

$(O)/fuzz/%.o: pmc_cppflags += -iquote .. -iquote libupmc -iquote pmcctl
$(O)/fuzz/%.o: $(here)/%.c $(here)/Makefile
	$(compile)

$(O)/%_fuzz: $(O)/fuzz/%_fuzz.o $(O)/support.a $(O)/product.a
	$(CC) $(CFLAGS) -fsanitize=fuzzer -o $@ -Wl,--start-group $^ -Wl,--end-group \
		$(TOOL_LIBS) -lm -pthread -ldl

# The fuzzers find this beside them. Without the C library or padding, it is small enough to mutate.
$(O)/elf_fuzz $(O)/targets_fuzz $(O)/maps_fuzz: | $(O)/testlib.so
$(O)/testlib.so: $(here)/testlib/testlib.c $(here)/testlib/testlib.map
	$(CC) -Os -shared -fPIC -nostdlib -fno-asynchronous-unwind-tables -o $@ $< \
		-Wl,--version-script=$(word 2,$^),-z,noseparate-code,-z,norelro,-z,max-page-size=16

-include $(wildcard $(O)/fuzz/*.d)
