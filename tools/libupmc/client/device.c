// SPDX-License-Identifier: LGPL-2.1-or-later
/* /dev/pmc. */
#include <errno.h>
#include <fcntl.h>
#include <linux/kpmc_self_test.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <upmc.h>

#include "common/names.h"
#include "device.h"
#include "error.h"
#include "system.h"

#define DEVICE_PATH "/dev/pmc"

static void explain_open_failure(int err)
{
	if (err == EACCES || err == EPERM)
		upmc_fail(err, "no permission to open " DEVICE_PATH ": run as root");
	else if (err != ENOENT && err != ENODEV && err != ENXIO)
		upmc_fail(err, "cannot open " DEVICE_PATH ": %s", strerror(err));
	else if (access("/sys/class/misc/pmc", F_OK))
		upmc_fail(ENODEV, "the kpmc module is not loaded: run 'modprobe kpmc', %s",
			  "or insmod kpmc_trampoline.ko and kpmc.ko where you built them");
	else
		upmc_fail(ENOENT, "kpmc is loaded but " DEVICE_PATH " is missing: %s",
			  "mount devtmpfs on /dev, or pass the device into this container");
}

struct upmc_device *upmc_device_open(void)
{
	struct upmc_device *device = calloc(1, sizeof(*device));
	int err;

	if (!device) {
		upmc_no_memory();
		return NULL;
	}
	device->fd = open(DEVICE_PATH, O_RDWR | O_CLOEXEC);
	if (device->fd < 0) {
		explain_open_failure(errno);
		free(device);
		return NULL;
	}

	device->info.size = sizeof(device->info);
	err = upmc_ioctl(device, KPMC_IOC_INFO, &device->info);
	if (err) {
		upmc_device_close(device);
		upmc_fail(-err, DEVICE_PATH " is not kpmc's device (%s): remove it and reload kpmc",
			  strerror(-err));
		return NULL;
	}
	return device;
}

void upmc_device_close(struct upmc_device *device)
{
	if (!device)
		return;
	close(device->fd);
	free(device);
}

const char *upmc_device_version(const struct upmc_device *device)
{
	return device->info.version;
}

int upmc_default_set_holds_counters(const struct upmc_device *device)
{
	return !!(device->info.flags & KPMC_INFO_DEFAULT_SET);
}

int upmc_watchdog_holds_counter(const struct upmc_device *device)
{
	uint64_t enabled;

	if (device && !(device->info.flags & KPMC_INFO_PERF_WATCHDOG))
		return 0;
	return !upmc_read_number(&enabled, "/proc/sys/kernel/nmi_watchdog") && enabled;
}

int upmc_device_check_reads(struct upmc_device *device, struct kpmc_ioc_check_reads *arg)
{
	int err = upmc_ioctl(device, KPMC_IOC_CHECK_READS, arg);

	return err ? upmc_fail_ioctl(err, "try the reads") : 0;
}

int upmc_device_self_test(struct upmc_device *device, const struct kpmc_ioc_self_test *arg)
{
	int err = upmc_ioctl(device, KPMC_IOC_SELF_TEST, (void *)arg);

	if (err == -EPERM)
		return upmc_fail(EPERM, "no permission to run the self-test: %s",
				 "run as root, or with CAP_SYS_ADMIN");
	return err ? upmc_fail_ioctl(err, "run the self-test") : 0;
}

int upmc_ioctl(const struct upmc_device *device, unsigned long request, void *arg)
{
	return TEMP_FAILURE_RETRY(ioctl(device->fd, request, arg)) ? -errno : 0;
}

int upmc_fail_ioctl(int err, const char *action)
{
	if (err == -EPERM)
		return upmc_fail(EPERM, "no permission to %s: run as root, or with CAP_PERFMON",
				 action);
	if (err == -ENOTTY)
		return upmc_fail(ENOTTY, "cannot %s: the loaded kpmc is older than libupmc %s",
				 action, PMC_VERSION ": install that one, and reload it");
	return upmc_fail(-err, "cannot %s: %s", action, strerror(-err));
}

uint32_t upmc_cpus_size(const struct upmc_device *device)
{
	return (device->info.nr_cpus + 7) / 8;
}

int upmc_check_name(const char *name)
{
	if (!kpmc_is_set_name(name))
		return upmc_fail(EINVAL, "bad name '%.*s': %s", UPMC_QUOTE_MAX, name,
				 "use letters, digits and '_', and after the first also '.' and '-'");
	return 0;
}

int upmc_copy_name(char *field, const char *name)
{
	size_t len = strlen(name);

	if (len >= KPMC_NAME_SIZE)
		return upmc_fail(ENAMETOOLONG, "the name '%.*s...' is too long: use at most %d %s",
				 KPMC_NAME_SIZE - 1, name, KPMC_NAME_SIZE - 1, "characters");
	memcpy(field, name, len + 1);
	return 0;
}

int upmc_check_nr_events(unsigned int nr)
{
	if (nr > KPMC_MAX_EVENTS)
		return upmc_fail(E2BIG, "a set holds at most %d events: split the list",
				 KPMC_MAX_EVENTS);
	return nr ? 0 : upmc_fail(EINVAL, "a set needs an event");
}
