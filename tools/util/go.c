// SPDX-License-Identifier: LGPL-2.1-or-later
#include <string.h>

#include "go.h"

#define GO_1_18 0xfffffff0
#define GO_1_20 0xfffffff1

/* The runtime's pcHeader. Its tables are at these offsets from it. */
struct header {
	uint32_t magic;
	uint8_t padding[2], instruction_size, pointer_size;
	uint64_t nr_functions, nr_files, text;
	uint64_t names, units, files, programs, functions;
};

/* Both the index and a function's own entry begin so. The index has one more, for the end. */
struct entry {
	uint32_t start;		/* in the text */
	uint32_t link;		/* from the index to the function, and from that to its name */
};

bool upmc_is_go_table(const char *section_name)
{
	return section_name && strstr(section_name, ".gopclntab");
}

static bool read_entry(const char *table, size_t size, uint64_t offset, struct entry *entry)
{
	if (offset > size - sizeof(*entry))
		return false;
	memcpy(entry, table + offset, sizeof(*entry));
	return true;
}

void upmc_walk_go_functions(const void *table, size_t size, upmc_go_function_fn fn, void *data)
{
	const char *bytes = table;
	struct header header;

	if (size < sizeof(header))
		return;
	memcpy(&header, table, sizeof(header));
	/* Where a linker has left the text's address out, it would be a guess. */
	if ((header.magic != GO_1_18 && header.magic != GO_1_20) || header.pointer_size != 8 ||
	    !header.text || header.names > size || header.functions > size)
		return;
	for (uint64_t i = 0; i < header.nr_functions; i++) {
		uint64_t at = header.functions + i * sizeof(struct entry), name;
		struct entry index, next, function;

		if (!read_entry(bytes, size, at, &index) ||
		    !read_entry(bytes, size, at + sizeof(index), &next) ||
		    !read_entry(bytes, size, header.functions + index.link, &function) ||
		    function.start != index.start || next.start < index.start)
			return;
		name = header.names + function.link;
		if (name < size && memchr(bytes + name, '\0', size - name))
			fn(bytes + name, header.text + index.start, next.start - index.start, data);
	}
}
