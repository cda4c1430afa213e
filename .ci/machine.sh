# What CI needs from the machine: system libraries, two Pythons, Debian 13's Blender in a chroot, and Windows' bpy.
CACHE="${XDG_CACHE_HOME:-$HOME/.cache}/halo-fx-ci"
BLENDER_ROOT="$CACHE/trixie"
WINDOWS="$CACHE/windows"
mkdir -p "$CACHE"
unset PYTHONDONTWRITEBYTECODE  # or each of the many fresh processes in the tests compiles the add-on again
WORK=$(mktemp -d)
trap 'rm -rf "$WORK"' EXIT

install_system_packages() {
    local packages=(binutils debootstrap git fonts-wqy-microhei libegl1 libegl-mesa0 libgl1 libgl1-mesa-dri libsm6
        libxext6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxt6 libxxf86vm1 mesa-vulkan-drivers)
    if ! dpkg -s "${packages[@]}" ffmpeg wine wine64 >/dev/null 2>&1; then
        apt-get update -qq
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${packages[@]}" >/dev/null
        DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ffmpeg wine wine64 >/dev/null
    fi
}

# Prints the path of a Python of this version, in a folder where it is also `python3`.
python_version() {
    local candidate
    for candidate in "$HOME"/.pyenv/versions/"$1".*/bin/python3 "$CACHE/python$1/bin/python3"; do
        if [ -x "$candidate" ]; then echo "$candidate" && return; fi
    done
    micromamba create -y -q -p "$CACHE/python$1" -c conda-forge "python=$1" >&2
    echo "$CACHE/python$1/bin/python3"
}

# Prints what pyproject.toml needs besides bpy, a requirement to a line, with the given extras.
libraries() {
    "$(python_version 3.11)" -c '
import sys, tomllib
project = tomllib.load(open("pyproject.toml", "rb"))["project"]
extras = [each for name in sys.argv[1:] for each in project["optional-dependencies"][name]]
print(*(each for each in project["dependencies"] + extras if not each.startswith("bpy")), sep="\n")' "$@"
}

install_real_blender() {
    [ -e "$BLENDER_ROOT/complete" ] && return
    rm -rf --one-file-system "$BLENDER_ROOT"
    debootstrap --variant=minbase --include=blender,python3-numpy,libgl1-mesa-dri,libegl1,xvfb,xdotool,xauth \
        trixie "$BLENDER_ROOT"
    touch "$BLENDER_ROOT/complete"
}

# Runs a command in the chroot, with $WORK as its home. The mounts end with it.
in_blender_root() {
    mkdir -p "$BLENDER_ROOT$WORK"
    unshare --mount bash -c '
        root=$1 work=$2 && shift 2
        for folder in /proc /dev "$work"; do mount --rbind "$folder" "$root$folder"; done
        exec chroot "$root" env -i -C "$work" HOME="$work" LANG=C.UTF-8 PATH=/usr/bin "$@"' - "$BLENDER_ROOT" "$WORK" "$@"
    rmdir "$BLENDER_ROOT$WORK"
}

blender() { in_blender_root blender "$@"; }

# Without mscoree and mshtml, Wine does not offer to download .NET and a browser.
in_wine() {
    WINEPREFIX="$WINDOWS/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8 \
        WINEPATH="Z:$WINDOWS/python;Z:$WINDOWS/python/Library/bin" /usr/lib/wine/wine64 "$@"
}

windows_pip() {
    "$(python_version 3.11)" -m pip install -q --no-compile --platform win_amd64 --only-binary :all: --upgrade \
        --target "$WINDOWS/python/Lib/site-packages" "$@"
}

install_windows_bpy() {
    if [ ! -e "$WINDOWS/complete" ]; then
        rm -rf "$WINDOWS"
        micromamba create -y -q -p "$WINDOWS/python" --platform win-64 -c conda-forge python=3.11
        rm -rf "$WINDOWS/python/lib"  # holds only pip, and Wine could take it for Lib
        windows_pip "bpy==4.5.*"
        in_wine winecfg -v win10
        WINEPREFIX="$WINDOWS/prefix" /usr/lib/wine/wineserver64 --wait  # until it has saved that
        touch "$WINDOWS/complete"
    fi
    # Libraries in Rust need this part of Windows 10, which Wine 8 lacks. An older function does the same job.
    printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$WORK/random.def"
    ld -m i386pep --shared -e 0 -o "$WINDOWS/python/bcryptprimitives.dll" "$WORK/random.def"
    # pip reads the markers of this system, and so would miss colorama, which pytest needs on Windows.
    { libraries && printf '%s\n' pytest colorama hypothesis; } >"$WORK/windows.txt"
    if ! cmp -s "$WORK/windows.txt" "$WINDOWS/installed.txt"; then
        windows_pip -r "$WORK/windows.txt"
        cp "$WORK/windows.txt" "$WINDOWS/installed.txt"
    fi
}

# Python cannot start on the handles that Wine makes of files, so it gets pipes.
windows_python() { : | in_wine "$WINDOWS/python/python.exe" "$@" 2>&1 | sed -z 's/wine: Read access[^\n]*\n//g'; }
