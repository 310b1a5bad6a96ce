# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# A whole Debian system of this machine's architecture, to install things in and then to boot.

# shellcheck source=tools/vm/lib/guest.sh
. "$TOP/tools/vm/lib/guest.sh"

# Sets CLEAN_ROOT, which has a kernel and its headers, and ROOT_RELEASE, that kernel's.
need_root() {
	((EUID == 0)) || die "making a Debian root takes root"
	need_packages "$GUEST_ARCH" bootstrap
	CLEAN_ROOT=$CACHE/root/$GUEST_ARCH-$(declare -f fill_root | digest)
	cached "$CLEAN_ROOT" "making a Debian root" with_apt "$DEB_ARCH" fill_root
	CLEAN_ROOT+=/root
	ROOT_RELEASE=$(ls "$CLEAN_ROOT/lib/modules")
}

fill_root() {
	mmdebstrap --variant=apt --mode=root --skip=cleanup/apt/lists \
		--aptopt="$(apt-config dump | grep -iE '^Acquire::.*Proxy' || true)
			APT::Get::Assume-Yes true; APT::Install-Recommends false;" \
		--include="linux-image-cloud-$DEB_ARCH,linux-headers-cloud-$DEB_ARCH,mount,make" \
		"$DEBIAN_SUITE" "$1/root" "$APT_DIR/sources.list"
	# The manual's commands have it, and here they are root's already.
	ln -s /usr/bin/env "$1/root/usr/local/bin/sudo"
}

# in_root ROOT COMMAND...: there, but on this machine's kernel, and so unable to load a module.
in_root() {
	# shellcheck disable=SC2016 # for the inner shell
	env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
		setpriv --bounding-set -sys_module --inh-caps -sys_module \
		unshare --mount --pid --fork --kill-child --mount-proc="$1/proc" chroot "$@" </dev/null
}

# boot_root ROOT COMMAND: with its own kernel and initramfs, from a copy. Prints the console.
boot_root() {
	local disk=$1.disk status=0

	cat >"$1/root/init" <<-END
		#!/bin/sh
		export PATH=/usr/local/bin:/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive
		mount -t debugfs none /sys/kernel/debug
		mount -t tracefs none /sys/kernel/tracing
		$2
		echo b >/proc/sysrq-trigger
	END
	chmod +x "$1/root/init"
	mke2fs -q -t ext4 -d "$1" "$disk" 4G
	need_qemu none
	choose_machine
	timeout -k 5 "${PMC_VM_TIMEOUT:-1200}" "${QEMU[@]}" "${QEMU_ARGS[@]}" -smp 2 -m 1024 -nodefaults \
		-display none -no-reboot -serial "file:$disk.console" \
		-drive "file=$disk,format=raw,if=virtio,cache=unsafe" \
		-kernel "$1/boot/vmlinuz-$ROOT_RELEASE" -initrd "$1/boot/initrd.img-$ROOT_RELEASE" \
		-append "console=$CONSOLE quiet root=/dev/vda rw init=/root/init ${PANIC_ARGS//[$'\n\t']/ }" ||
		status=$?
	cat "$disk.console"
	! grep -qE "$COMPLAINT" "$disk.console" || status=$EXIT_GUEST
	rm "$disk" "$disk.console"
	return "$status"
}
