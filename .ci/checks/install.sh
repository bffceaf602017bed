#!/usr/bin/env bash
# Installs minos from its crate, from a git URL and from a wheel, and has an ordinary user with no
# Rust try each in an empty folder.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
root=$PWD

# Compiles minos anew on a copy of the dependencies. Cargo goes by file times, and would take the
# checkout's build for that of the crate's old-looking files.
from_source() {
    local name=$1 target="$work/target-$1"
    shift
    mkdir -p "$target/debug"
    cp -a "$root"/target/debug/{.fingerprint,build,deps} "$target/debug"
    rm -r "$target"/debug/.fingerprint/minos-judge-*
    CARGO_INCREMENTAL=0 cargo install --color never --locked --debug --target-dir "$target" \
        --root "$work/$name" "$@" 2>&1 | tee "$work/$name.log" | tail -n 5
    grep -q 'Compiling minos-judge' "$work/$name.log"
}

cargo package --quiet --locked --no-verify --allow-dirty
tar -xzf target/package/minos-judge-*.crate -C "$work"
from_source crate --path "$work"/minos-judge-* &
from_source git --git "file://$root" --rev "$(git rev-parse HEAD)" minos-judge
wait $!

cp "$MINOS" "$work/as-built"
"$CI_VENV/bin/maturin" build --quiet --release --out "$work/dist"
cp --remove-destination "$work/as-built" "$MINOS"
python3 -m venv "$work/wheel"
(cd "$work" && env -i PATH=/usr/bin:/bin wheel/bin/pip install -q --no-index dist/*.whl)
if readelf --dynamic "$work/wheel/bin/minos" | grep NEEDED; then
    echo "the wheel's binary needs shared libraries"
    exit 1
fi

# Only these tools are on the PATH, so that a Rust in /usr/bin is not.
mkdir "$work/tools"
for tool in sh mkdir cp grep gcc as ld python3; do
    ln -s "$(PATH=/usr/bin:/bin command -v "$tool")" "$work/tools"
done
as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
for build in crate git wheel; do
    mkdir -m 777 "$work/home-$build"
    mkdir "$work/only-$build"
    ln -s "$work/$build/bin/minos" "$work/only-$build"
    cd "$work/home-$build"
    "${as_user[@]}" env -i HOME="$PWD" PATH="$work/only-$build:$work/tools" sh -e >/dev/null <<'SCRIPT'
mkdir problem && cd problem
minos init
minos generate
minos judge solutions/bfs.c
mkdir class && cp solutions/bfs.c class/a.c && cp solutions/bfs.py class/b.py
minos grade class --out results
test "$(grep -c ',AC,100' results/grades.csv)" = 2
SCRIPT
    echo "the $build build works"
done
