// SPDX-License-Identifier: LGPL-2.1-or-later
#include <errno.h>
#include <sys/mman.h>

#include "error.h"
#include "private.h"

void *upmc_private_alloc(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (memory == MAP_FAILED) {
		upmc_no_memory();
		return NULL;
	}
	if (!madvise(memory, size, MADV_WIPEONFORK))
		return memory;
	upmc_fail(errno, "cannot guard against fork(): MADV_WIPEONFORK: %m");
	munmap(memory, size);
	return NULL;
}

void upmc_private_free(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}

int upmc_fail_forked(const char *what)
{
	return upmc_fail(ESTALE, "the %s was opened before fork(), and is the parent's: %s", what,
			 "close it, and open another");
}
