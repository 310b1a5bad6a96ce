// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: leaving SCENE
 *
 * Does what a changed return address would break, and prints what it has seen.
 */
#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "called.h"
#include "shapes.h"

#define CALLS		10
#define STACK_SIZE	65536

static void shapes(void)
{
	for (int i = 0; i < CALLS; i++) {
		framed();
		ping(9);
		jumps_through(spin);
		printf("%d %x\n", by_table(i % 3), has_data());
	}
}

static void signed_returns(void)
{
#ifdef __aarch64__
	for (int i = 0; i < CALLS; i++)
		signs_return();
#endif
}

static void conditions(void)
{
	static const long values[] = { 0, 1, 2, -1, 1L << 32, LONG_MAX, LONG_MIN };
	const int nr = sizeof(values) / sizeof(*values);

	for (int i = 0; conditionals[i]; i++) {
		int jumps = 0;

		for (int pair = 0; pair < nr * nr; pair++)
			for (int times = 0; times <= pair % 3; times++)
				jumps += conditionals[i](values[pair / nr], values[pair % nr]) != 0;
		printf("%d\n", jumps);
	}
}

static ucontext_t scheduler, contexts[2];
static int (*switch_to)(ucontext_t *from, const ucontext_t *to);
static int done[2];

static int switch_by_name(ucontext_t *from, const ucontext_t *to)
{
	return swapcontext(from, to);
}

/* The second fiber does three times the work. */
static UNTOUCHED void work(int self)
{
	for (int i = 0; i < 1 + 2 * self; i++)
		spin();
	asm volatile("");
}

static UNTOUCHED int request(int self)
{
	spin();
	switch_to(&contexts[self], &scheduler);
	if (self)
		spin();
	return self;
}

static void fiber(int self)
{
	for (int i = 0; i < CALLS; i++) {
		work(self);
		done[request(self)] += self ? 100 : 1;
	}
}

static void run_fibers(void)
{
	static char stacks[2][STACK_SIZE];

	for (int i = 0; i < 2; i++) {
		getcontext(&contexts[i]);
		contexts[i].uc_stack = (stack_t){ .ss_sp = stacks[i], .ss_size = STACK_SIZE };
		contexts[i].uc_link = &scheduler;
		makecontext(&contexts[i], (void (*)(void))fiber, 1, i);
	}
	for (int i = 0; i < 2 * (CALLS + 1); i++) {
		spin();
		switch_to(&scheduler, &contexts[i % 2]);
	}
	printf("done %d %d\n", done[0], done[1]);
}

static void fibers(void)
{
	switch_to = switch_by_name;
	run_fibers();
}

/* Through a pointer, so that pmc has no breakpoint on the way. */
static void hidden_fibers(void)
{
	switch_to = dlsym(RTLD_DEFAULT, "swapcontext");
	run_fibers();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static UNTOUCHED void stay_away(ucontext_t *context, int depth)
{
	if (depth)
		stay_away(context, depth - 1);
	else
		swapcontext(context, &scheduler);
	asm volatile("");
}

static ucontext_t *abandoned;

static void abandon(void)
{
	stay_away(abandoned, 15);
}

/* They leave more calls open than a profile has frames. None comes back, so they share a stack. */
static void abandoned_fibers(void)
{
	static ucontext_t all[1200];
	static char stack[STACK_SIZE];

	for (abandoned = all; abandoned < all + sizeof(all) / sizeof(*all); abandoned++) {
		getcontext(abandoned);
		abandoned->uc_stack = (stack_t){ .ss_sp = stack, .ss_size = STACK_SIZE };
		makecontext(abandoned, abandon, 0);
		swapcontext(&scheduler, abandoned);
	}
	fibers();
}

static UNTOUCHED void on_signal(int number)
{
	spin();
	done[0]++;
}

static UNTOUCHED void is_signalled(void)
{
	raise(SIGUSR1);
	done[1]++;
}

/* The handler's stack is above its caller's frame once, and far below it once. */
static void signal_stacks(void)
{
	static char far[STACK_SIZE];
	char near[STACK_SIZE];

	sigaction(SIGUSR1, &(struct sigaction){ .sa_handler = on_signal, .sa_flags = SA_ONSTACK },
		  NULL);
	for (int i = 0; i < CALLS; i++) {
		sigaltstack(&(stack_t){ .ss_sp = i % 2 ? near : far, .ss_size = STACK_SIZE }, NULL);
		is_signalled();
	}
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
	printf("%d %d\n", done[0], done[1]);
}

static UNTOUCHED void looks_back(void)
{
	void *callers[16];

	printf("%d %td\n", backtrace(callers, 16),
	       (char *)__builtin_return_address(0) - (char *)spin);
}

static void introspection(void)
{
	for (int i = 0; i < CALLS; i++)
		looks_back();
}

static UNTOUCHED int spawns(int code)
{
	int status = 0;
	pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): the test */

	if (!child)
		_exit(code);
	waitpid(child, &status, 0);
	return WEXITSTATUS(status);
}

static void children(void)
{
	for (int i = 0; i < CALLS; i++)
		printf("%d\n", spawns(i));
}

/* Says for each letter whether it has a breakpoint. c calls spin(), and f hands over to a child. */
static void serve(void)
{
	const volatile unsigned char *code = (unsigned char *)spin;
	const unsigned char original = *code;
	char letter;

	while (read(STDIN_FILENO, &letter, 1) == 1) {
		if (letter == 'f' && fork()) {
			wait(NULL);
			return;
		}
		for (int i = 0; letter == 'c' && i < CALLS; i++)
			spin();
		dprintf(STDOUT_FILENO, "%s\n", *code == original ? "untouched" : "probed");
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*play)(void);
	} scenes[] = {
		{ "shapes", shapes }, { "signed_returns", signed_returns },
		{ "conditions", conditions }, { "fibers", fibers },
		{ "hidden_fibers", hidden_fibers }, { "signal_stacks", signal_stacks },
		{ "abandoned_fibers", abandoned_fibers },
		{ "introspection", introspection }, { "children", children }, { "serve", serve },
	};

	for (size_t i = 0; argc == 2 && i < sizeof(scenes) / sizeof(*scenes); i++) {
		if (!strcmp(argv[1], scenes[i].name)) {
			scenes[i].play();
			return EXIT_SUCCESS;
		}
	}
	return EXIT_FAILURE;
}
