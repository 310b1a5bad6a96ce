// SPDX-License-Identifier: GPL-2.0-only
/* Keeps other tasks and interrupts out of a call's cost. */
#include <linux/interrupt.h>
#include <linux/irqflags.h>
#include <linux/percpu.h>
#include <trace/events/irq.h>
#include <trace/events/sched.h>

#include "compat/compiler.h"
#include "context.h"
#include "hyperv.h"
#include "listener.h"
#include "settle.h"
#include "softirq.h"

struct irqaction;

struct kpmc_context *kpmc_context_push(struct kpmc_cpu *cpu, enum kpmc_level level)
{
	struct kpmc_context *beneath = cpu->context;

	if (beneath->top)
		beneath->top->flags |= KPMC_FRAME_DISTURBED;
	if (likely(beneath != &cpu->stack[KPMC_MAX_CONTEXTS - 1]))
		*++cpu->context = KPMC_CONTEXT(level, 0);
	return cpu->context;
}

void kpmc_context_pop(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *top = (--cpu->context)->top;

	if (top)
		kpmc_resume(cpu, top, top, KPMC_TO_IRQ);
}

/* For an NMI whose counts cannot be kept apart. A frame is pool memory, whatever became of it. */
static void disturb(struct kpmc_cpu *cpu)
{
	struct kpmc_frame *top = READ_ONCE(cpu->context)->top;

	if (top)
		top->flags |= KPMC_FRAME_DISTURBED;
}

static __always_inline void enter_interrupt(struct kpmc_cpu *cpu, enum kpmc_level level)
{
	struct kpmc_context *context = cpu->context;

	if (context->level != level) {
		if (unlikely(context == &cpu->stack[KPMC_MAX_CONTEXTS - 1]))
			return;
		if (context->top)
			kpmc_pause(cpu, context->top);
		context = kpmc_context_push(cpu, level);
	}
	context->holds++;
}

static __always_inline void leave_interrupt(struct kpmc_cpu *cpu, enum kpmc_level level)
{
	struct kpmc_context *context = cpu->context;

	/* Its entry may have come before the profile did. */
	if (context->level != level || !context->holds || --context->holds)
		return;

	/* A function that is still open is one of those that called the tracepoint. */
	if (unlikely(context->top) && context->top->site->kind != KPMC_TARGET_KERNEL) {
		kpmc_pause(cpu, context->top);
		while (context->top && context->top->site->kind != KPMC_TARGET_KERNEL)
			kpmc_discard(cpu, context, KPMC_LOSS_UNPAIRED);
		if (context->top)
			kpmc_resume(cpu, context->top, context->top, KPMC_TO_PROBES);
	}
	if (!context->top)
		return kpmc_context_pop(cpu);
	/* The last of them to close must end the context. */
	for (struct kpmc_frame *frame = context->top; frame; frame = frame->parent)
		frame->flags |= KPMC_FRAME_GENERAL;
}

static __always_inline void cross_interrupt(struct kpmc_profile *profile, bool entering)
{
	enum kpmc_level level = kpmc_level(preempt_count());
	struct kpmc_cpu *cpu;
	unsigned long flags;

	/* A thread that runs a handler does so on its own account. */
	if (unlikely(level == KPMC_LEVEL_TASK))
		return;
	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(profile->cpus);
	if (likely(kpmc_claim(cpu))) {
		if (entering)
			enter_interrupt(cpu, level);
		else
			leave_interrupt(cpu, level);
		kpmc_release(cpu);
	} else {
		disturb(cpu);
	}
	raw_local_irq_restore(flags);
}

noinline __flatten void kpmc_interrupt_begins(struct kpmc_profile *profile)
{
	cross_interrupt(profile, true);
}

noinline __flatten void kpmc_interrupt_ends(struct kpmc_profile *profile)
{
	cross_interrupt(profile, false);
}

static void on_irq_entry(void *profile, int irq, struct irqaction *action)
{
	kpmc_interrupt_begins(profile);
}

static void on_irq_exit(void *profile, int irq, struct irqaction *action, int ret)
{
	kpmc_interrupt_ends(profile);
}

/* Nothing of ours lies beneath a task, so the claim succeeds. */
static __always_inline void cross_task_softirq(struct kpmc_profile *profile,
					       void (*cross)(struct kpmc_cpu *cpu))
{
	struct kpmc_cpu *cpu;
	unsigned long flags;

	raw_local_irq_save(flags);
	cpu = raw_cpu_ptr(profile->cpus);
	kpmc_take(cpu);
	cross(cpu);
	kpmc_release(cpu);
	raw_local_irq_restore(flags);
}

static void on_softirq_entry(void *profile, unsigned int vector)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		cross_task_softirq(profile, kpmc_task_softirq_begins);
	else
		kpmc_interrupt_begins(profile);
}

static void on_softirq_exit(void *profile, unsigned int vector)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		cross_task_softirq(profile, kpmc_task_softirq_ends);
	else
		kpmc_interrupt_ends(profile);
}

static void on_vector_entry(void *profile, int vector)
{
	kpmc_interrupt_begins(profile);
}

static void on_vector_exit(void *profile, int vector)
{
	kpmc_interrupt_ends(profile);
}

/* x86 tells of an NMI only after its handler has run. */
static void on_nmi(void *data, void *handler, s64 duration_ns, int handled)
{
	struct kpmc_profile *profile = data;

	disturb(raw_cpu_ptr(profile->cpus));
}

/* What is open at a switch and should not be, such as a region that was never ended. */
static noinline void clear_leftovers(struct kpmc_cpu *cpu, const struct task_struct *prev)
{
	kpmc_discard_above(cpu, &cpu->switching, NULL, KPMC_LOSS_UNPAIRED);
	if (cpu->context == cpu->stack && (cpu->task == prev || !cpu->task))
		return;
	for (; cpu->context != cpu->stack; cpu->context--)
		kpmc_discard_above(cpu, cpu->context, NULL, KPMC_LOSS_UNPAIRED);
	kpmc_discard_above(cpu, cpu->stack, NULL, KPMC_LOSS_UNPAIRED);
}

static noinline void switch_out(struct kpmc_cpu *cpu, const struct task_struct *prev)
{
	struct kpmc_frame *top = cpu->stack->top;

	kpmc_pause(cpu, top);
	/* Its last switch. sched_process_exit comes while it still makes calls. */
	if (READ_ONCE(prev->__state) == TASK_DEAD) {
		kpmc_discard_above(cpu, cpu->stack, NULL, KPMC_LOSS_EXITED);
		return;
	}
	top->flags |= KPMC_FRAME_DISTURBED;
	kpmc_park(&cpu->profile->parked, prev, top);
}

static noinline void switch_in(struct kpmc_cpu *cpu, struct kpmc_frame *top)
{
	kpmc_resume(cpu, top, cpu->nobody, KPMC_TO_PROBES);
}

/* Interrupts are off, and our handlers do not schedule, so the claim succeeds. */
static noinline void switch_calls(struct kpmc_cpu *cpu, const struct task_struct *prev,
				  const struct task_struct *next)
{
	kpmc_claim(cpu);
	if (unlikely(cpu->task != prev || cpu->context != cpu->stack || cpu->switching.top))
		clear_leftovers(cpu, prev);
	if (cpu->stack->top)
		switch_out(cpu, prev);
	if (kpmc_in_task_softirq(prev) || kpmc_in_task_softirq(next))
		kpmc_task_softirq_switch(cpu, prev, next);
	cpu->task = next;
	cpu->stack->top = kpmc_unpark(&cpu->profile->parked, next);
	if (cpu->stack->top)
		switch_in(cpu, cpu->stack->top);
	kpmc_release(cpu);
}

/* With no call open on either side, there is one word to write, and no claim to make. */
static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct kpmc_profile *profile = data;
	struct kpmc_cpu *cpu = raw_cpu_ptr(profile->cpus);

	if (cpu->context != cpu->stack || cpu->stack->top || cpu->switching.top ||
	    kpmc_may_be_parked(&profile->parked, next) ||
	    kpmc_in_task_softirq(prev) || kpmc_in_task_softirq(next))
		switch_calls(cpu, prev, next);
	else
		WRITE_ONCE(cpu->task, next);
}

/*
 * Every other probe on these tracepoints, a span's too, runs inside the
 * interrupt. The exit is hooked first, so that no entry goes without one.
 */
#define VECTOR_EXIT(name)	{ name "_exit", on_vector_exit, KPMC_RUN_LAST, true }
#define VECTOR_ENTRY(name)	{ name "_entry", on_vector_entry, KPMC_RUN_FIRST, true }

static const struct kpmc_listener listeners[] = {
	{ "sched_switch", on_switch, KPMC_RUN_LAST },
	{ "irq_handler_exit", on_irq_exit, KPMC_RUN_LAST },
	{ "irq_handler_entry", on_irq_entry, KPMC_RUN_FIRST },
	{ "softirq_exit", on_softirq_exit, KPMC_RUN_LAST },
	{ "softirq_entry", on_softirq_entry, KPMC_RUN_FIRST },
	/* x86's timer and IPIs bypass irq_handler_entry. */
	VECTOR_EXIT("local_timer"), VECTOR_ENTRY("local_timer"),
	VECTOR_EXIT("reschedule"), VECTOR_ENTRY("reschedule"),
	VECTOR_EXIT("call_function"), VECTOR_ENTRY("call_function"),
	VECTOR_EXIT("call_function_single"), VECTOR_ENTRY("call_function_single"),
	VECTOR_EXIT("irq_work"), VECTOR_ENTRY("irq_work"),
	VECTOR_EXIT("x86_platform_ipi"), VECTOR_ENTRY("x86_platform_ipi"),
	VECTOR_EXIT("spurious_apic"), VECTOR_ENTRY("spurious_apic"),
	VECTOR_EXIT("error_apic"), VECTOR_ENTRY("error_apic"),
	VECTOR_EXIT("threshold_apic"), VECTOR_ENTRY("threshold_apic"),
	VECTOR_EXIT("deferred_error_apic"), VECTOR_ENTRY("deferred_error_apic"),
	VECTOR_EXIT("thermal_apic"), VECTOR_ENTRY("thermal_apic"),
	{ "nmi_handler", on_nmi, KPMC_RUN_LAST, true },
};

int kpmc_contexts_listen(struct kpmc_profile *profile)
{
	int err;

	/* Under CFI, a listener of the wrong type would be an oops. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_irq_handler_entry(on_irq_entry);
	check_trace_callback_type_irq_handler_exit(on_irq_exit);
	check_trace_callback_type_softirq_entry(on_softirq_entry);
	check_trace_callback_type_softirq_exit(on_softirq_exit);
	err = kpmc_listen(listeners, ARRAY_SIZE(listeners), profile);
	if (!err)
		kpmc_hyperv_listen(profile);
	return err;
}

void kpmc_contexts_unlisten(struct kpmc_profile *profile)
{
	kpmc_hyperv_unlisten(profile);
	kpmc_unlisten(listeners, ARRAY_SIZE(listeners), profile);
}
