# SPDX-License-Identifier: GPL-2.0-only

ifneq ($(KBUILD_EXTMOD),)
CONFIG_KPMC := m
endif
obj-$(CONFIG_KPMC) += kpmc.o

kpmc-y := \
	common/lexer.o \
	common/names.o \
	module/main.o \
	module/counter/api.o \
	module/counter/control.o \
	module/counter/counter.o \
	module/counter/hotplug.o \
	module/counter/pmu.o \
	module/counter/read.o \
	module/counter/reading.o \
	module/counter/registry.o \
	module/counter/set.o \
	module/counter/upkeep.o \
	module/counter/witness.o \
	module/user/debugfs.o \
	module/user/device.o \
	module/user/set_ioctls.o

# $(src) is relative to the kernel's source in some releases and not in others.
kpmc-src := $(patsubst %/Kbuild,%,$(lastword $(MAKEFILE_LIST)))

ccflags-y := -I$(kpmc-src) -I$(kpmc-src)/include -I$(kpmc-src)/module -I$(obj)/module
ccflags-y += -DKPMC_VERSION='"$(shell cat $(kpmc-src)/VERSION)"'
ccflags-y += -D'pr_fmt(fmt)="kpmc: " fmt'

# ftrace's handlers call these functions.
CFLAGS_REMOVE_module/counter/read.o := $(CC_FLAGS_FTRACE)
# With a tail call to its slow path, kpmc_read() needs no stack frame.
CFLAGS_module/counter/read.o := -foptimize-sibling-calls

quiet_cmd_kpmc_probe = PROBE   $@
      cmd_kpmc_probe = mkdir -p $(@D); $(CONFIG_SHELL) $(kpmc-src)/module/compat/probe \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	-include $(srctree)/include/linux/compiler_types.h -DKBUILD_MODNAME='"kpmc"' > $@

$(obj)/module/compat/features.h: $(wildcard $(kpmc-src)/module/compat/tests/*.c) \
		$(objtree)/include/config/kernel.release FORCE
	$(call if_changed,kpmc_probe)

$(addprefix $(obj)/,$(kpmc-y)): $(obj)/module/compat/features.h
targets += module/compat/features.h
