# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include

dirs = PREFIX='$(PREFIX)' LIBDIR='$(LIBDIR)' INCLUDEDIR='$(INCLUDEDIR)'
installer = $(dirs) DESTDIR='$(DESTDIR)' KDIR='$(KDIR)' O=build tools/install/run

.PHONY: all module tools samples headers install install-tools install-module uninstall deb demo \
	test test-more test-all stress breadth coverage fuzz bench lint clean help

all: module tools

help:
	@echo 'make                 the modules for the running kernel (or KDIR=), and build/pmcctl'
	@echo 'make tools           only pmcctl, libupmc and its samples: no kernel headers needed'
	@echo 'make samples         the sample modules'
	@echo 'make install         everything, under PREFIX (/usr/local) and DESTDIR'
	@echo 'make install-tools   all but the modules, as when DKMS has those'
	@echo 'make install-module  only the modules, as for one more kernel'
	@echo 'make uninstall       remove what those installed'
	@echo 'make deb             Debian packages, in build/deb'
	@echo 'make demo            see it all run in a QEMU guest'
	@echo 'make test            the selftests, in guests; GUEST=pattern and TESTS=names narrow it'
	@echo 'make test-more       more of them, which CI runs too'
	@echo 'make test-all        all of them, on every kernel'
	@echo 'make stress          everything at once, for SECONDS (1800) a guest, seeded by SEED'
	@echo 'make breadth         every function of the kernel, with each hook'
	@echo 'make coverage        how many of the lines of the module the tests run'
	@echo 'make fuzz            the parsers of the tool and the library, for SECONDS (60) each'
	@echo 'make bench           what a read, a profiled call and stat cost, beside BPF and perf'
	@echo 'make lint            checkpatch, sparse, W=1, kernel-doc, clang-tidy and shellcheck'

headers:
	@test -e '$(KDIR)/Makefile' || { \
		echo "no kernel headers in $(KDIR): install linux-headers-$$(uname -r)," \
			"set KDIR=, or try 'make tools' or 'make demo'" >&2; exit 1; }

module: headers
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)' modules

samples: module
	$(MAKE) -C '$(KDIR)' M='$(CURDIR)/samples' KPMC='$(CURDIR)' modules

tools:
	$(MAKE) -C tools $(dirs)

# A machine without its kernel's headers still gets the tool, which reads saved results.
lacks_headers := $(and $(filter file,$(origin KDIR)),$(if $(wildcard $(KDIR)/Makefile),,yes))

install: tools $(if $(lacks_headers),,install-module)
	@$(installer) tools
	@test -z '$(lacks_headers)' || echo "pmc: kpmc.ko is NOT installed: there are no kernel" \
		"headers in $(KDIR). Install them, then run 'make install-module'." >&2

install-tools: tools
	@$(installer) tools

install-module: module
	@$(installer) module

uninstall:
	@$(installer) uninstall

deb:
	@tools/install/make-debs

demo:
	@tools/demo/run

test:
	@selftests/run '$(GUEST)' $(TESTS)

test-more:
	@selftests/run 'more-*' $(TESTS)

test-all:
	@selftests/run '!(stress-*|breadth-*|coverage-*)' $(TESTS)

stress:
	@PMC_SECONDS='$(or $(SECONDS),1800)' PMC_SEED='$(or $(SEED),$(shell date +%s))' \
		selftests/run 'stress-$(or $(GUEST),*)'

breadth:
	@selftests/run 'breadth-$(or $(GUEST),*)'

coverage:
	@selftests/coverage

fuzz:
	@selftests/fuzz/run $(SECONDS)

bench:
	@selftests/bench/run

lint:
	@tools/lint

clean:
	$(RM) -r build module/compat/features.h samples/Module.symvers
	test ! -e '$(KDIR)/Makefile' || $(MAKE) -C '$(KDIR)' M='$(CURDIR)' clean
