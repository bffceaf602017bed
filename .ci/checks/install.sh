#!/usr/bin/env bash
# Installs minos from its crate and from a git URL, builds it static, and has an ordinary user try
# each in an empty folder.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work"
root=$PWD
# The dependencies are compiled once for all three.
export CARGO_TARGET_DIR="$root/target"
cp "$MINOS" "$work/as-built"

cargo package --quiet --locked --no-verify --allow-dirty
tar -xzf target/package/minos-judge-*.crate -C "$work"
cargo install --quiet --locked --debug --path "$work"/minos-judge-* --root "$work/crate"
cargo install --quiet --locked --debug --git "file://$root" --rev "$(git rev-parse HEAD)" --root "$work/git" minos-judge
cargo static
install -D target/release/minos "$work/static/bin/minos"
cp --remove-destination "$work/as-built" "$MINOS"
if readelf --dynamic "$work/static/bin/minos" | grep NEEDED; then
    echo "the static build needs shared libraries"
    exit 1
fi

as_user=()
[ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=65534 --regid=65534 --clear-groups)
for build in crate git static; do
    mkdir -m 777 "$work/home-$build"
    cd "$work/home-$build"
    "${as_user[@]}" env -i HOME="$PWD" PATH="$work/$build/bin:/usr/bin:/bin" sh -e >/dev/null <<'SCRIPT'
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
