# SPDX-License-Identifier: GPL-2.0-only
# Built for a guest by ./run, which passes KSELFTEST (the kernel's selftests
# directory), LIBUPMC and OUTPUT.

TEST_GEN_PROGS := $(basename $(wildcard *_test.c))
TEST_PROGS := $(wildcard *_test.sh)
TEST_GEN_FILES := workload encode $(if $(filter arm64,$(ARCH)),spin)
TEST_FILES := lib.sh

CFLAGS += -O2 -g -Wall -Werror -pthread -I.. -I../include/uapi -I../tools/libupmc/include \
	-isystem $(KSELFTEST)
LOCAL_HDRS := $(wildcard *.h) fixture/protocol.h ../include/uapi/linux/kpmc.h \
	../tools/libupmc/include/upmc.h

include $(KSELFTEST)/lib.mk

$(TEST_GEN_PROGS) $(OUTPUT)/workload: $(OUTPUT)/helpers.o $(LIBUPMC)
$(OUTPUT)/encode: $(LIBUPMC)
$(OUTPUT)/spin: LDFLAGS += -nostdlib -static

$(OUTPUT)/helpers.o: helpers.c $(LOCAL_HDRS)
	$(COMPILE.c) $< -o $@
