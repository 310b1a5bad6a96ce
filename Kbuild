# SPDX-License-Identifier: GPL-2.0-only

ifneq ($(KBUILD_EXTMOD),)
CONFIG_KPMC := m
endif
obj-$(CONFIG_KPMC) += kpmc.o kpmc_trampoline.o

kpmc-y := \
	common/lexer.o \
	common/names.o \
	common/unsafe.o \
	module/main.o \
	module/counter/api.o \
	module/counter/control.o \
	module/counter/counter.o \
	module/counter/default_set.o \
	module/counter/hotplug.o \
	module/counter/parse.o \
	module/counter/event.o \
	module/counter/read_atomic.o \
	module/counter/read_sleeping.o \
	module/counter/registry.o \
	module/counter/sampler.o \
	module/counter/open.o \
	module/counter/upkeep.o \
	module/counter/refclock.o \
	module/lib/worker.o \
	module/hook/hooks.o \
	module/hook/region.o \
	module/profile/call/admit.o \
	module/profile/attach.o \
	module/profile/calibrate.o \
	module/profile/call/slow.o \
	module/profile/registry.o \
	module/profile/call/context.o \
	module/profile/state/cpu.o \
	module/profile/detach.o \
	module/profile/calibrate_irq.o \
	module/profile/emit.o \
	module/profile/call/fibers.o \
	module/profile/state/filter.o \
	module/profile/state/frame.o \
	module/profile/state/keys.o \
	module/lib/tracepoints.o \
	module/profile/call/fast.o \
	module/profile/state/sleepers.o \
	module/profile/call/preempt.o \
	module/profile/control.o \
	module/profile/results.o \
	module/profile/call/account.o \
	module/profile/plan.o \
	module/stream/read.o \
	module/stream/stream.o \
	module/stream/write.o \
	module/user/copy.o \
	module/user/debugfs.o \
	module/user/device.o \
	module/user/profile_files.o \
	module/user/profile_ioctls.o \
	module/user/samples.o \
	module/user/self_test.o \
	module/user/set_ioctls.o \
	module/user/stream_ioctls.o

kpmc-specimens-$(CONFIG_ARM64) := module/arch/arm64_stubs.o
kpmc-specimens-$(CONFIG_X86_64) := module/arch/x86_stubs.o
kpmc-$(CONFIG_KRETPROBES) += $(addprefix module/hook/,chain_padding.o kprobe_target.o kprobes_switch.o kretprobe.o) \
	$(kpmc-specimens-y)
kpmc-$(CONFIG_DYNAMIC_FTRACE) += module/profile/call/ftrace_pin.o
kpmc-$(and $(CONFIG_X86),$(CONFIG_HYPERVISOR_GUEST),$(CONFIG_KPROBES_ON_FTRACE)) += \
	module/profile/hyperv.o
kpmc-$(CONFIG_X86_LOCAL_APIC) += module/profile/call/context_x86.o
kpmc-$(CONFIG_UPROBES) += module/profile/call/user.o \
	$(addprefix module/hook/uprobe/,attach.o file.o follow.o hit.o)
kpmc-$(CONFIG_TRACEPOINTS) += module/hook/span.o
kpmc-$(CONFIG_PREEMPT_RT) += module/profile/call/context_rt.o

# A trampoline stands in for a compiler's prologue, and knows nothing of what these
# options add to one or take from it. Kernels that have any get kretprobes.
kpmc-foreign := $(CONFIG_CFI_CLANG)$(CONFIG_CFI)$(CONFIG_LTO)$(CONFIG_KMSAN)$(CONFIG_CPU_BIG_ENDIAN)
kpmc-trampolines := $(if $(strip $(kpmc-foreign)),,$(and $(CONFIG_KRETPROBES),$(CONFIG_TRACEPOINTS), \
	$(CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS)))
kpmc-$(kpmc-trampolines) += $(addprefix module/hook/trampoline/,attach.o batch.o handlers.o map.o)
kpmc_trampoline-y := module/hook/trampoline/resident.o
kpmc_trampoline-$(and $(kpmc-trampolines),$(CONFIG_ARM64)) += module/hook/trampoline/arm64.o
kpmc_trampoline-$(and $(kpmc-trampolines),$(CONFIG_X86_64)) += module/hook/trampoline/x86.o

# $(src) is relative to the kernel's source in some releases and not in others.
kpmc-src := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

ccflags-y := -I$(kpmc-src) -I$(kpmc-src)/include -I$(kpmc-src)/module -I$(obj)/module
asflags-y := -I$(kpmc-src)/module
ccflags-$(kpmc-trampolines) += -DKPMC_TRAMPOLINES
ccflags-y += -DKPMC_VERSION='"$(shell cat $(kpmc-src)/VERSION)"'
ccflags-y += -D'pr_fmt(fmt)="kpmc: " fmt'

# Probes' handlers call these, so they call nothing that could be probed: no ftrace,
# and no memset() for a few words.
kpmc-untraced := counter/read_atomic hook/kretprobe hook/region hook/span hook/trampoline/handlers \
	hook/trampoline/resident stream/write \
	profile/emit profile/hyperv $(addprefix profile/state/,cpu filter frame keys sleepers) \
	$(addprefix profile/call/,account admit context context_rt context_x86 fast preempt slow user)
$(foreach file,$(kpmc-untraced), \
	$(eval CFLAGS_REMOVE_module/$(file).o := $$(CC_FLAGS_FTRACE) -fconserve-stack))
# With tail calls, their entry points need no stack frame. The meter relies on them.
$(foreach file,counter/read_atomic hook/kretprobe hook/region hook/trampoline/handlers \
	profile/call/context profile/call/fast, \
	$(eval CFLAGS_module/$(file).o := -foptimize-sibling-calls))
# Its leaf functions must have the length that they are written with.
CFLAGS_module/user/self_test.o := -momit-leaf-frame-pointer
KCOV_INSTRUMENT_module/user/self_test.o := n
KCSAN_SANITIZE_module/user/self_test.o := n

quiet_cmd_kpmc_probe = PROBE   $@
      cmd_kpmc_probe = mkdir -p $(@D); $(CONFIG_SHELL) $(kpmc-src)/module/compat/probe \
	$(CC) $(NOSTDINC_FLAGS) $(LINUXINCLUDE) $(KBUILD_CPPFLAGS) $(KBUILD_CFLAGS) \
	-include $(srctree)/include/linux/compiler_types.h -DKBUILD_MODNAME='"kpmc"' > $@

$(obj)/module/compat/features.h: $(wildcard $(kpmc-src)/module/compat/tests/*.c) \
		$(kpmc-src)/module/compat/probe $(objtree)/include/config/kernel.release FORCE
	$(call if_changed,kpmc_probe)

$(addprefix $(obj)/,$(kpmc-y) $(kpmc_trampoline-y)): $(obj)/module/compat/features.h
targets += module/compat/features.h
