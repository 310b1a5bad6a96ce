// SPDX-License-Identifier: GPL-2.0-only
/* Unwinds through functions, by exceptions and by a thread's cancellation. */
#include <cstdio>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

#define UNTOUCHED extern "C" __attribute__((noipa))

static std::mutex lock;

UNTOUCHED int parse(int bad)
{
	std::lock_guard<std::mutex> guard(lock);

	if (bad)
		throw bad;
	return 1;
}

/* Calls from one place, so that a call that was unwound and the next look alike. */
UNTOUCHED int catches(int nr)
{
	int sum = 0;

	for (int i = 0; i < nr; i++) {
		try {
			sum += parse(i % 2);
		} catch (int) {
			sum += 100;
		}
	}
	return sum;
}

UNTOUCHED void *is_cancelled(void *)
{
	std::lock_guard<std::mutex> guard(lock);

	pthread_cancel(pthread_self());
	pause();
	return nullptr;
}

int main()
{
	pthread_t thread;

	/* The first exception sorts the unwind tables. */
	printf("%d\n", catches(2));
	printf("%d\n", catches(20));
	pthread_create(&thread, nullptr, is_cancelled, nullptr);
	pthread_join(thread, nullptr);
	puts(lock.try_lock() ? "unlocked" : "left locked");
}
