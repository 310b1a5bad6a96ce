// SPDX-License-Identifier: GPL-2.0-only
/* From a descriptor to the inodes that processes map. */
#include <linux/compat.h>
#include <linux/file.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include "probes.h"
#include "profile/state/filter.h"

/* Takes over the reference to @file. */
static struct kpmc_code_file *add(struct kpmc_uprobes *probes, struct file *file,
				  struct inode *inode)
{
	struct kpmc_code_file *code = kzalloc(sizeof(*code), GFP_KERNEL_ACCOUNT);

	if (!code) {
		if (file)
			fput(file);
		return NULL;
	}
	*code = (struct kpmc_code_file){ .file = file, .inode = inode, .named = code };
	list_add_tail(&code->node, &probes->files);
	return code;
}

static int compare_contents(struct file *a, struct file *b)
{
	u8 *buffer = kmalloc(2 * PAGE_SIZE, GFP_KERNEL_ACCOUNT);
	loff_t in_a = 0, in_b = 0;
	int err = buffer ? 0 : -ENOMEM;

	while (!err) {
		ssize_t size = kernel_read(a, buffer, PAGE_SIZE, &in_a);

		if (size < 0 || kernel_read(b, buffer + PAGE_SIZE, PAGE_SIZE, &in_b) != size ||
		    memcmp(buffer, buffer + PAGE_SIZE, size))
			err = -ESTALE;
		if (size <= 0)
			break;
		cond_resched();
	}
	kfree(buffer);
	return err;
}

static bool is_known(const struct kpmc_code_file *code, const struct inode *inode)
{
	while (code && code->inode != inode)
		code = code->lower;
	return code;
}

/* Returns a file that @pid maps under @code's name, and whose inode is new to us; or NULL. */
static struct file *find_lower(const struct kpmc_code_file *code, struct pid *pid)
{
	struct task_struct *task = get_pid_task(pid, PIDTYPE_PID);
	struct mm_struct *mm = task ? get_task_mm(task) : NULL;
	struct vm_area_struct *vma;
	struct file *found = NULL;

	if (task)
		put_task_struct(task);
	if (!mm)
		return NULL;
	if (!mmap_read_lock_killable(mm)) {
		VMA_ITERATOR(iterator, mm, 0);

		for_each_vma(iterator, vma)
			if (!found && vma->vm_file && (vma->vm_flags & VM_EXEC) &&
			    kpmc_user_path(vma->vm_file)->dentry == code->file->f_path.dentry &&
			    !is_known(code, file_inode(vma->vm_file)))
				found = get_file(vma->vm_file);
		mmap_read_unlock(mm);
	}
	mmput(mm);
	return found;
}

/*
 * On overlayfs, a change of name, owner or links copies a file up. Processes that have mapped
 * it keep the lower inode, which needs breakpoints too.
 */
static int add_lower(struct kpmc_uprobes *probes, struct kpmc_code_file *code)
{
	for (unsigned int i = 0; i < probes->filter->nr_entries; i++) {
		struct file *file = find_lower(code, probes->filter->tasks[i]);
		struct kpmc_code_file *lower;
		int err;

		if (!file)
			continue;
		lower = add(probes, file, file_inode(file));
		if (!lower)
			return -ENOMEM;
		lower->named = code;
		lower->lower = code->lower;
		code->lower = lower;
		err = compare_contents(code->file, file);
		if (err)
			return err;
	}
	return 0;
}

struct kpmc_code_file *kpmc_code_file_get(struct kpmc_uprobes *probes, int fd)
{
	struct file *file = fget(fd);
	struct kpmc_code_file *code;

	if (file && (!S_ISREG(file_inode(file)->i_mode) || !(file->f_mode & FMODE_READ))) {
		fput(file);
		file = NULL;
	}
	list_for_each_entry(code, &probes->files, node) {
		if (code->named == code && !code->file == !file &&
		    (!file || file_inode(code->file) == file_inode(file))) {
			if (file)
				fput(file);
			return code;
		}
	}
	code = add(probes, file, file ? d_real_inode(file->f_path.dentry) : NULL);
	if (code && !file)
		code->error = -EBADF;
	/* x86 would decode the file as 32-bit code for such a caller, and keep that for all. */
	else if (code && in_compat_syscall())
		code->error = -ENOEXEC;
	else if (code && code->inode != file_inode(file) && !probes->only_mm)
		code->error = add_lower(probes, code);
	return code;
}

void kpmc_code_files_put(struct kpmc_uprobes *probes)
{
	struct kpmc_code_file *code, *next;

	list_for_each_entry_safe(code, next, &probes->files, node) {
		if (code->file)
			fput(code->file);
		kfree(code);
	}
}
