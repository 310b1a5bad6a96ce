# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# The emulator: Debian 13's, as it comes, or for x86's PMUs built here with ../qemu/*.patch.

readonly QEMU_PATCHES=("$TOP"/tools/vm/qemu/*.patch)

# need_qemu PMU: sets QEMU, a command. Only a PMU other than "none" takes a build.
need_qemu() {
	local program=qemu-system-${TRIPLET%%-*} package=qemu-system-arm dir

	[[ $GUEST_ARCH != x86_64 ]] || package=qemu-system-x86
	need_foreign_programs "$package" "$package"
	dir=$FOREIGN_ROOT/usr/bin
	if [[ $1 != none ]]; then
		dir=$CACHE/qemu/$({ cat "${QEMU_PATCHES[@]}" && declare -f fill_qemu; } | digest)
		[[ -e $dir/.complete ]] || need_packages qemu
		cached "$dir" "building QEMU with x86's PMUs, which takes minutes" fill_qemu
	fi
	# shellcheck disable=SC2034 # for the caller
	QEMU=("$dir/$program" -L "$FOREIGN_ROOT/usr/share/qemu" -L "$FOREIGN_ROOT/usr/share/seabios")
}

# Debian 12's meson is too old for it.
fetch_qemu() {
	mkdir "$1/source" "$1/meson"
	(cd "$1/source" && apt-get -c "$APT_DIR/apt.conf" -q source qemu)
	unpack_packages "$1/meson" meson
}

# shellcheck disable=SC2034 # for with_apt
fill_qemu() {
	local DEBIAN_SUITE=$LATEST_SUITE APT_TYPES='deb deb-src' source patch

	with_apt "$(host_deb_arch)" fetch_qemu "$1"
	source=$(echo "$1"/source/qemu-*/)
	for patch in "${QEMU_PATCHES[@]}"; do
		patch -d "$source" -p1 <"$patch"
	done
	printf 'CONFIG_%s=y\n' Q35 HPET VIRTIO_PCI VIRTIO_SERIAL \
		>"$source/configs/devices/x86_64-softmmu/pmc.mak"

	mkdir "$1/build"
	cd "$1/build" || exit
	export PYTHONPATH=$1/meson/usr/lib/python3/dist-packages
	"$source/configure" --python=/usr/bin/python3 --target-list=x86_64-softmmu \
		--without-default-features --without-default-devices --with-devices-x86_64=pmc \
		--disable-{download,docs,werror,install-blobs,debug-info,fdt,qom-cast-debug} \
		-Doptimization=1
	ninja -j"$JOBS" qemu-system-x86_64
	mv qemu-system-x86_64 "$1"
	rm -r "$1"/{source,meson,build}
}
