// SPDX-License-Identifier: LGPL-2.1-or-later
#include <link.h>
#include <stdbool.h>

#include "place.h"

struct search {
	uintptr_t address;
	struct upmc_place place;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t into = search->address - object->dlpi_addr - segment->p_vaddr;

		if (segment->p_type == PT_LOAD && into < segment->p_filesz) {
			search->place = (struct upmc_place){
				.path = object->dlpi_name[0] ? object->dlpi_name : "/proc/self/exe",
				.offset = segment->p_offset + into,
			};
			return true;
		}
	}
	return false;
}

struct upmc_place upmc_place_of(const void *function)
{
	struct search search = { .address = (uintptr_t)function };

	dl_iterate_phdr(search_object, &search);
	return search.place;
}
