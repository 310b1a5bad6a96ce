// SPDX-License-Identifier: GPL-2.0-only
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "aim.h"
#include "arch/probes.h"
#include "common/unsafe.h"

/* Debugging checks put library functions into the way of every trap too. */
static bool may_be_notrace(const char *name, const char *module)
{
	if (IS_ENABLED(CONFIG_LOCKDEP) || IS_ENABLED(CONFIG_KASAN) || IS_ENABLED(CONFIG_KCSAN))
		return *module;
	return *module || kpmc_is_library_function(name);
}

/* The self-test's functions are kpmc's own, but no probe's handler calls them. */
static bool is_unsafe(const char *name, const char *module)
{
	return !str_has_prefix(name, "kpmc_test_") && kpmc_why_unsafe(name, module);
}

/* The caller's name may be an alias, or its address that of something else by now. */
static int check_address(const void *address, bool is_notrace)
{
	char *name = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL_ACCOUNT), *module;
	int err;

	if (!name)
		return -ENOMEM;
	/* "name", or "name [module]". */
	sprint_symbol_no_offset(name, (unsigned long)address);
	module = strchrnul(name, ' ');
	if (*module) {
		*module = '\0';
		module += strlen(" [");
		*strchrnul(module, ']') = '\0';
	}
	err = is_unsafe(name, module) ? -EDEADLK : 0;
	if (!err && is_notrace && !may_be_notrace(name, module))
		err = -ENOEXEC;
	kfree(name);
	return err;
}

int kpmc_kprobe_aim(struct kprobe *kprobe, const struct kpmc_target *target)
{
	void *address = (void *)(unsigned long)target->address;

	if (is_unsafe(target->name, target->place))
		return -EDEADLK;
	kprobe->flags = KPROBE_FLAG_DISABLED;
	if (address) {
		kprobe->addr = address;
		/* Refusing it once it is registered would cost a grace period. */
		return kpmc_arch_looks_notrace(address) ? check_address(address, true) : 0;
	}
	kprobe->symbol_name = kasprintf(GFP_KERNEL_ACCOUNT, "%s%s%s", target->place,
					target->place[0] ? ":" : "", target->name);
	return kprobe->symbol_name ? 0 : -ENOMEM;
}

int kpmc_kprobe_vet(const struct kprobe *kprobe)
{
	return check_address(kprobe->addr, kpmc_arch_is_notrace(kprobe));
}
