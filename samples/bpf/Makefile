# SPDX-License-Identifier: GPL-2.0-only
# Needs clang and libbpf 1.0. Run by_task in the directory that holds by_task.bpf.o.

CFLAGS ?= -O2 -g -Wall
LDLIBS ?= -lbpf
CLANG ?= clang
# The BPF target has no asm/ of its own.
BPF_INCLUDES ?= -I/usr/include/$(shell $(CC) -print-multiarch)

all: by_task by_task.bpf.o

by_task: by_task.c by_task.h
	$(LINK.c) $< $(LDLIBS) -o $@

by_task.bpf.o: by_task.bpf.c by_task.h
	$(CLANG) -target bpf -O2 -g -Wall $(BPF_INCLUDES) -c $< -o $@
