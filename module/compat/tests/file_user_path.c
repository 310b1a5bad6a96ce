// SPDX-License-Identifier: GPL-2.0-only
/* The f_path of a file under an overlay became that of the real file. */
#include <linux/fs.h>

static_assert(!__same_type(file_user_path, int));
