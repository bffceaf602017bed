#!/usr/bin/env bash
# Exports the maze problem, and one with each kind of referee, and has problemtools verify them.
set -euo pipefail
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

verify() {
    "$MINOS" export kattis --problem "$1" --out "$work/$2"
    "$CI_VENV/bin/verifyproblem" "$work/$2" --parts config data validators submissions
}

verify . maze
for template in checker interactive; do
    "$MINOS" init "$work/source-$template" --template "$template" >/dev/null
    "$MINOS" generate --problem "$work/source-$template" >/dev/null
    verify "$work/source-$template" "$template"
done
