# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The kernels that a guest can boot.

# check_kernel NAME: refuses it before anything is installed or fetched.
check_kernel() {
	case $1 in
	6.1 | 6.12) ;;
	debug) [[ $GUEST_ARCH == arm64 ]] || die "the debug kernel exists for arm64 only" ;;
	host) find_host_kernel ;;
	*) die "there is no kernel '$1': choose 6.1, 6.12, debug or host" ;;
	esac
}

# need_kernel NAME: sets KERNEL_DIR, which holds "image", "build" (the tree to
# build modules against), "boot/" (modules that the guest needs to talk), and
# where modules get no BTF from kbuild, "base-btf" (the kernel's own).
need_kernel() {
	check_kernel "$1"
	KERNEL_DIR=$CACHE/kernel/$1-$GUEST_ARCH
	KERNEL_MAKE=(ARCH="$GUEST_ARCH" CROSS_COMPILE="$TRIPLET-" CC="$GUEST_CC")
	case $1 in
	6.1 | 6.12)
		KERNEL_DIR+=-$(declare -f fill_stock keep_btf | digest)
		cached "$KERNEL_DIR" "fetching Debian's Linux $1 for $GUEST_ARCH" fill_stock "$1"
		;;
	debug)
		need_packages debug
		need_source
		KERNEL_DIR+=-$(digest <"$TOP/tools/vm/debug.config")
		cached "$KERNEL_DIR" "building the debug kernel, which takes minutes" fill_debug
		;;
	host)
		KERNEL_DIR+=-$({ uname -r && stat -Lc %Y "$HOST_IMAGE"; } | digest)
		KERNEL_MAKE=()
		cached "$KERNEL_DIR" "copying this machine's kernel" fill_host
		;;
	esac
}

# Sets LINUX_SOURCE, for the debug kernel, kselftest and checkpatch.
need_source() {
	LINUX_SOURCE=$CACHE/source/linux-source-6.12
	cached "$CACHE/source" "fetching Debian's Linux source" \
		with_apt "$(host_deb_arch)" fill_source
}

host_deb_arch() {
	host_arch | sed s/x86_64/amd64/
}

fill_source() {
	unpack_packages "$1" linux-source-6.12
	echo "extracting"
	tar -x -C "$1" --no-same-owner -f "$1/usr/src/linux-source-6.12.tar.xz"
	rm -r "${1:?}/usr"
}

fill_stock() {
	local series=$1 dir=$2 release kbuild headers

	mkdir "$dir/root"
	with_apt "$DEB_ARCH" unpack_stock "$series" "$dir/root"
	# kbuild's programs run here, so they come from the machine's architecture.
	with_apt "$(host_deb_arch)" unpack_packages "$dir/root" "$kbuild"

	headers=$dir/root/usr/src/linux-headers-$release
	sed -i "s|/usr/src/|$dir/root&|" "$headers/Makefile"
	ln -s "$headers" "$dir/build"
	mv "$dir/root/boot/vmlinuz-$release" "$dir/image"
	keep_btf "$dir"

	[[ -d $dir/root/lib/modules ]] || ln -s usr/lib "$dir/root/lib"
	depmod -b "$dir/root" "$release"
	copy_boot_modules "$dir/root" "$release" "$dir/boot"
	rm -r "$dir/root/lib/modules/$release/kernel"
}

# keep_btf DIR. Out of kbuild's sight, which would spend time on kpmc.ko too.
keep_btf() {
	local offset

	if [[ -e $1/build/vmlinux ]]; then
		mv "$1/build/vmlinux" "$1/base-btf"
	elif [[ $GUEST_ARCH == x86_64 ]]; then
		# Older headers lack it, but the image holds an ELF file after the magic of xz.
		offset=$(LC_ALL=C grep -obUaP '\xfd7zXZ\x00' "$1/image" | cut -d: -f1 | sed -n 1p)
		xz -dc --single-stream < <(tail -c +$((offset + 1)) "$1/image") >"$1/base-btf"
	fi
}

# Exact versions leave the archive, so follow the meta-package. Sets the
# caller's "release" and "kbuild".
unpack_stock() {
	local meta=linux-headers-$1-$DEB_ARCH headers common

	[[ $1 != 6.1 ]] || meta=linux-headers-$DEB_ARCH
	headers=$(dependency_of "$meta" linux-headers-)
	common=$(dependency_of "$headers" 'linux-headers-.*-common')
	kbuild=$(dependency_of "$headers" linux-kbuild-)
	release=${headers#linux-headers-}
	unpack_packages "$2" "$headers" "$common" "linux-image-$release"
}

# copy_boot_modules ROOT RELEASE DIR: uncompressed, and numbered in load order.
copy_boot_modules() {
	local list module name n=10

	mkdir "$3"
	list=$(modprobe -C /dev/null -d "$1" -S "$2" --show-depends -a virtio_pci virtio_console)
	while read -r module; do
		name=${module##*/}
		case $module in
		*.xz) xz -dc "$module" ;;
		*.zst) zstd -dc "$module" ;;
		*.gz) gzip -dc "$module" ;;
		*) cat "$module" ;;
		esac >"$3/$((n++))-${name%%.*}.ko"
	done < <(awk '$1 == "insmod" && !seen[$2]++ { print $2 }' <<<"$list")
}

fill_debug() {
	local dir=$1 config=$TOP/tools/vm/debug.config lost
	local make=(make -C "$LINUX_SOURCE" O="$dir/build" "${KERNEL_MAKE[@]}")

	mkdir "$dir/build" "$dir/boot"
	cp "$config" "$dir/wanted.config"
	"${make[@]}" KCONFIG_ALLCONFIG="$dir/wanted.config" allnoconfig
	# Kconfig drops an option whose dependencies are unmet without a word.
	lost=$(grep ^CONFIG_ "$config" | grep -vxFf "$dir/build/.config" || true)
	[[ -z $lost ]] || die "the debug kernel would lack: $lost"
	"${make[@]}" -j"$JOBS" Image modules
	cp "$dir/build/arch/arm64/boot/Image" "$dir/image"
}

find_host_kernel() {
	local release

	release=$(uname -r)
	[[ $GUEST_ARCH == "$(host_arch)" ]] ||
		die "this machine's kernel is for $(host_arch), not $GUEST_ARCH"
	HOST_IMAGE=/boot/vmlinuz-$release
	[[ -e $HOST_IMAGE ]] || HOST_IMAGE=/lib/modules/$release/vmlinuz
	[[ -r $HOST_IMAGE ]] ||
		die "cannot read this machine's kernel, /boot/vmlinuz-$release: try --kernel 6.12"
	[[ -e /lib/modules/$release/build/Makefile ]] ||
		die "no headers for this machine's kernel: install linux-headers-$release"
}

fill_host() {
	cp "$HOST_IMAGE" "$1/image"
	ln -s "/lib/modules/$(uname -r)/build" "$1/build"
	[[ -e $1/build/vmlinux || ! -e /sys/kernel/btf/vmlinux ]] ||
		cp /sys/kernel/btf/vmlinux "$1/base-btf"
	copy_boot_modules / "$(uname -r)" "$1/boot"
}
