# The steps of .ci/run. They can also be run alone: bash -ec 'source .ci/steps.sh; build_zip; tests_on_windows'
set -o pipefail
source .ci/machine.sh

# environment NAME PYTHON_VERSION PIP_ARGUMENTS...
environment() {
    "$(python_version "$2")" -m venv "$CACHE/$1"
    "$CACHE/$1/bin/pip" install -q --upgrade pip
    "$CACHE/$1/bin/pip" install -q "${@:3}"
}

lint() {
    environment lint 3.11 --group lint -r <(libraries)
    "$CACHE/lint/bin/ruff" check .
    "$CACHE/lint/bin/ruff" format --check .
    "$CACHE/lint/bin/pyright" --pythonpath "$CACHE/lint/bin/python"
}

# The README's own test command, word for word, in a copy of the project.
readme_tests() {
    local copy="$WORK/python$1" command
    command=$(grep -m1 '^python3 -m venv.*pytest$' README.md)
    mkdir -p "$copy"
    git ls-files -z | xargs -0 cp --parents -t "$copy"
    cd "$copy"
    git init -q
    git add -A
    git -c user.name=CI -c user.email=ci@example.org commit -qm copy
    PATH="$(dirname "$(python_version "$1")"):$PATH" bash -c "$command"
}
tests_on_4_5() { readme_tests 3.11; }
tests_on_5_2() { readme_tests 3.13; }

# The newest Blender is no LTS, so pip does not pick it.
install_5_3() { environment newest 3.13 "bpy==5.3.*" -r <(libraries test); }

# In two halves, so that both cores stay busy. On OpenGL, as EEVEE's Cryptomatte crashes on Mesa's software Vulkan.
# The files that are left out need no Blender.
pytest_on_5_3() {
    VK_ICD_FILENAMES=/none "$CACHE/newest/bin/python" -m pytest -p no:cacheprovider -k "$1" \
        --ignore tests/test_packaging.py --ignore tests/test_halo_rules.py --ignore tests/test_ripple_table.py
}
tests_on_5_3() { pytest_on_5_3 "not EEVEE"; }
eevee_on_5_3() { pytest_on_5_3 EEVEE; }

# One use of each of the engine's shaders. Blender 5.3 takes Vulkan where there is a driver.
vulkan_on_5_3() {
    "$CACHE/newest/bin/python" -c 'import bpy, gpu; gpu.init(); assert gpu.platform.backend_type_get() == "VULKAN"'
    "$CACHE/newest/bin/python" -m pytest -p no:cacheprovider tests/test_engine{,_ripples}.py \
        -k "behind_a_ball or slides or shield"
}

# The command, files, bakes, exports and build_zip's zip. The tests of streaks are left out, as they need EEVEE.
tests_on_windows() {
    install_windows_bpy
    windows_python -m pytest -p no:cacheprovider -k "not streak" \
        tests/test_{command,unattended,farm,delivery,bake_records,export,presets}.py
    mkdir "$WORK/user-windows"
    BLENDER_USER_RESOURCES="Z:$WORK/user-windows" windows_python \
        tests/installed/install.py "Z:$(echo "$WORK"/halo_fx-*-windows_x64.zip)" tests/installed/read_files.py
    # `script` gives it a terminal, of which Wine makes a real console.
    export WINDOWS && export -f in_wine
    SHELL=/bin/bash script -qec 'in_wine "$WINDOWS/python/python.exe" tests/windows/console.py' /dev/null </dev/null
}

build_zip() {
    environment oldest 3.11 "bpy==4.4.*" "numpy<2"
    "$CACHE/oldest/bin/python" scripts/build_zip.py "$WORK"
}

zip_on_4_4() {
    mkdir "$WORK/user-4.4"
    BLENDER_USER_RESOURCES="$WORK/user-4.4" "$CACHE/oldest/bin/python" -u -X faulthandler \
        tests/installed/install.py "$WORK"/halo_fx-*-linux_x64.zip tests/installed/read_files.py scripts/check_blender.py
}

zip_on_5_3() {
    mkdir "$WORK/user-5.3"
    BLENDER_USER_RESOURCES="$WORK/user-5.3" "$CACHE/newest/bin/python" -u -X faulthandler \
        tests/installed/install.py "$WORK"/halo_fx-*-linux_x64.zip tests/installed/read_files.py
}

zip_on_4_3() {
    install_real_blender
    cp -r scripts tests/installed "$WORK/"
    blender --command extension validate "$WORK"/halo_fx-*-linux_x64.zip
    blender --command extension install-file --repo user_default --enable "$WORK"/halo_fx-*-linux_x64.zip
    blender --command halo list
    blender --command halo render halo/gather --frames 1-2 --size 64x36 --samples 1 -o "$WORK/check.mp4"
    blender -b --python-exit-code 1 -P "$WORK/installed/read_files.py" -P "$WORK/scripts/check_blender.py"
}

# Needs the extension that zip_on_4_3 installed.
real_window() {
    cp tests/window/*.py "$WORK/"
    in_blender_root timeout 600 xvfb-run -a -s "-screen 0 1400x900x24 -fbdir ." \
        blender -p 0 0 1400 900 -P "$WORK/perform.py"
    grep -x "[0-9]* passed, 0 failed" "$WORK/window.log"
}

# Runs the steps in order, one to a core, and prints the log of each as it ends. Fails if any did.
on_every_core() {
    local name
    for name in "$@"; do
        while [ "$(jobs -rp | wc -l)" -ge "$(nproc)" ]; do wait -n || true; done
        logged "$name" &
    done
    wait
    for name in "$@"; do
        [ -e "$WORK/$name.passed" ] || { echo "FAILED: $name" && local failed=1; }
    done
    [ -z "${failed:-}" ]
}

logged() {
    local began=$SECONDS
    set +e  # not `|| true`, under which the step would go on past a failure
    (set -e; "$1"; touch "$WORK/$1.passed") >"$WORK/$1.log" 2>&1
    {
        flock 9
        printf '\n== %s (took %d s, ended at %d s)\n' "$1" $((SECONDS - began)) "$SECONDS"
        grep -avE '^ *(Collecting|Requirement|I: |Using|Downloading|Processing|━|Obtaining|WARNING: Location|Freeing memory)' "$WORK/$1.log"
    } 9>"$WORK/printing"
}
