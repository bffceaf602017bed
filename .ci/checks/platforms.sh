#!/usr/bin/env bash
# Type-checks the platforms that cannot be run here, with the oldest Rust that minos supports.
set -euo pipefail
version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
targets=(aarch64-apple-darwin aarch64-unknown-linux-gnu x86_64-unknown-linux-gnu)
export CARGO_TARGET_DIR="$PWD/target/platforms"

if command -v micromamba >/dev/null; then
    toolchain="$PWD/target/rust-$version"
    [ -x "$toolchain/bin/cargo" ] ||
        micromamba create -qy -p "$toolchain" -c conda-forge "rust=$version" "${targets[@]/#/rust-std-}"
    export PATH="$toolchain/bin:$PATH"
else
    rustup toolchain install --profile minimal "$version" "${targets[@]/#/--target=}"
    export RUSTUP_TOOLCHAIN=$version
fi

for target in "${targets[@]}"; do
    # Without blake3's `pure`, its build script wants a C compiler for the target.
    cargo check --quiet --locked --features blake3/pure --target "$target"
    echo "$target type-checks with $(rustc --version)"
done
