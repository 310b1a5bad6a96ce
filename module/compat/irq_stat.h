/* SPDX-License-Identifier: GPL-2.0-only */
/* x86's counts of the interrupts whose handlers have no tracepoint. */
#ifndef KPMC_COMPAT_IRQ_STAT_H
#define KPMC_COMPAT_IRQ_STAT_H

#include <linux/hardirq.h>

#include "compat/features.h"

#ifdef KPMC_HAVE_IRQ_STAT_COUNTS
#define KPMC_IRQ_COUNT(stat, index, field) ((stat)->counts[IRQ_COUNT_##index])
#else
#define KPMC_IRQ_COUNT(stat, index, field) ((stat)->field)
#endif

/* Their sum on this CPU. Interrupts must be off. */
static __always_inline u32 kpmc_x86_untraced_irqs(void)
{
	const irq_cpustat_t *stat __maybe_unused = raw_cpu_ptr(&irq_stat);
	u32 sum = 0;

	/* Hyper-V's devices, Xen's upcall, ACRN's, and a KVM guest's page faults. */
#ifdef CONFIG_X86_HV_CALLBACK_VECTOR
	sum += KPMC_IRQ_COUNT(stat, HYPERVISOR_CALLBACK, irq_hv_callback_count);
#endif
#if IS_ENABLED(CONFIG_HYPERV)
	sum += KPMC_IRQ_COUNT(stat, HYPERV_REENLIGHTENMENT, irq_hv_reenlightenment_count);
	sum += KPMC_IRQ_COUNT(stat, HYPERV_STIMER0, hyperv_stimer0_count);
#endif
#if IS_ENABLED(CONFIG_KVM)
	sum += KPMC_IRQ_COUNT(stat, POSTED_INTR, kvm_posted_intr_ipis);
	sum += KPMC_IRQ_COUNT(stat, POSTED_INTR_NESTED, kvm_posted_intr_nested_ipis);
	sum += KPMC_IRQ_COUNT(stat, POSTED_INTR_WAKEUP, kvm_posted_intr_wakeup_ipis);
#endif
#if defined(CONFIG_GUEST_PERF_EVENTS) && defined(KPMC_HAVE_IRQ_STAT_COUNTS)
	sum += stat->counts[IRQ_COUNT_PERF_GUEST_MEDIATED_PMI];
#endif
	/* It has a tracepoint only for each device that it finds pending. */
#ifdef CONFIG_X86_POSTED_MSI
	sum += KPMC_IRQ_COUNT(stat, POSTED_MSI_NOTIFICATION, posted_msi_notification_count);
#endif
	return sum;
}

#endif
