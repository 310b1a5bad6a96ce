# SPDX-License-Identifier: GPL-2.0-only

ifneq ($(KBUILD_EXTMOD),)
CONFIG_KPMC := m
endif
obj-$(CONFIG_KPMC) += kpmc.o

kpmc-y := \
	common/lexer.o \
	common/names.o \
	common/unsafe.o \
	module/main.o \
	module/counter/api.o \
	module/counter/control.o \
	module/counter/counter.o \
	module/counter/hotplug.o \
	module/counter/parse.o \
	module/counter/pmu.o \
	module/counter/read.o \
	module/counter/reading.o \
	module/counter/registry.o \
	module/counter/sampler.o \
	module/counter/set.o \
	module/counter/upkeep.o \
	module/counter/witness.o \
	module/hook/hooks.o \
	module/hook/region.o \
	module/profile/admission.o \
	module/profile/calibrate.o \
	module/profile/call.o \
	module/profile/catalogue.o \
	module/profile/context.o \
	module/profile/cpu.o \
	module/profile/emit.o \
	module/profile/filter.o \
	module/profile/frame.o \
	module/profile/keys.o \
	module/profile/listener.o \
	module/profile/parked.o \
	module/profile/profile.o \
	module/profile/row.o \
	module/profile/settle.o \
	module/profile/sizing.o \
	module/stream/read.o \
	module/stream/stream.o \
	module/stream/write.o \
	module/user/copy.o \
	module/user/debugfs.o \
	module/user/device.o \
	module/user/profile_files.o \
	module/user/profile_ioctls.o \
	module/user/samples.o \
	module/user/set_ioctls.o \
	module/user/stream_ioctls.o

kpmc-specimens-$(CONFIG_ARM64) := module/arch/arm64_specimens.o
kpmc-specimens-$(CONFIG_X86_64) := module/arch/x86_specimens.o
kpmc-$(CONFIG_KRETPROBES) += module/hook/decoys.o module/hook/kretprobe.o $(kpmc-specimens-y)
kpmc-$(CONFIG_UPROBES) += module/hook/uprobe.o
kpmc-$(CONFIG_TRACEPOINTS) += module/hook/span.o

# $(src) is relative to the kernel's source in some releases and not in others.
kpmc-src := $(patsubst %/Kbuild,%,$(lastword $(MAKEFILE_LIST)))

ccflags-y := -I$(kpmc-src) -I$(kpmc-src)/include -I$(kpmc-src)/module -I$(obj)/module
ccflags-y += -DKPMC_VERSION='"$(shell cat $(kpmc-src)/VERSION)"'
ccflags-y += -D'pr_fmt(fmt)="kpmc: " fmt'

# Probes' handlers call these, so they call nothing that could be probed: no ftrace,
# and no memset() for a few words.
kpmc-untraced := counter/read hook/kretprobe hook/region hook/span stream/write \
	$(addprefix profile/,admission call context cpu emit filter frame keys parked settle)
$(foreach file,$(kpmc-untraced), \
	$(eval CFLAGS_REMOVE_module/$(file).o := $$(CC_FLAGS_FTRACE) -fconserve-stack))
# With tail calls, their entry points need no stack frame.
CFLAGS_module/counter/read.o := -foptimize-sibling-calls
CFLAGS_module/hook/kretprobe.o := -foptimize-sibling-calls
CFLAGS_module/profile/call.o := -foptimize-sibling-calls

quiet_cmd_kpmc_probe = PROBE   $@
      cmd_kpmc_probe = mkdir -p $(@D); $(CONFIG_SHELL) $(kpmc-src)/module/compat/probe \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	-include $(srctree)/include/linux/compiler_types.h -DKBUILD_MODNAME='"kpmc"' > $@

$(obj)/module/compat/features.h: $(wildcard $(kpmc-src)/module/compat/tests/*.c) \
		$(objtree)/include/config/kernel.release FORCE
	$(call if_changed,kpmc_probe)

$(addprefix $(obj)/,$(kpmc-y)): $(obj)/module/compat/features.h
targets += module/compat/features.h
