# SPDX-License-Identifier: GPL-2.0-only
# Include this in the Kbuild file of a module that uses <linux/kpmc.h>. It works where it
# was installed, and in a tree in which kpmc.ko has been built.

kpmc-home := $(dir $(lastword $(MAKEFILE_LIST)))
# Such a tree has its own. "make install" keeps them by kernel, and so does DKMS.
kpmc-symbols := $(firstword $(wildcard $(kpmc-home)Module.symvers \
	$(kpmc-home)symbols/$(KERNELRELEASE) \
	/var/lib/dkms/kpmc/kernel-$(KERNELRELEASE)-*/module/Module.symvers))

# "make clean" reads no configuration, and needs no symbols.
ifeq ($(kpmc-symbols)$(filter y,$(CONFIG_KPMC)),)
$(if $(CONFIG_MODULES),$(warning kpmc has not been built for Linux $(KERNELRELEASE)))
endif

ccflags-y += -I$(kpmc-home)include
KBUILD_EXTRA_SYMBOLS += $(kpmc-symbols)
