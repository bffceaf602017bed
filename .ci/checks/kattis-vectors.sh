#!/usr/bin/env bash
# Holds the default validator to problemtools' test vectors, where a copy lies beside the checkout.
set -euo pipefail
vectors=${KATTIS_VECTORS:-../shared/data/kattis-default-validator}
if [ ! -d "$vectors" ]; then
    echo "skipped: $vectors does not exist"
    exit 0
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/data/secret"

total=0 agreed=0
for vector in "$vectors"/*/; do
    # The submission is `cat`, so the output to be judged goes in as the input.
    cat "$vector/user.out" >"$work/data/secret/1.in"
    cat "$vector/judge.ans" >"$work/data/secret/1.ans"
    flags=$([ ! -f "$vector/args.txt" ] || cat "$vector/args.txt")
    printf 'validator_flags: "%s"\nlimits: {time_limit: 10}\n' "$flags" >"$work/problem.yaml"
    status=0
    "$MINOS" judge -p "$work" -- cat >"$work/log" 2>&1 || status=$?
    total=$((total + 1))
    if [ $((status + 42)) = "$(tr -d '[:space:]' <"$vector/expected_exit_code.txt")" ]; then
        agreed=$((agreed + 1))
    else
        echo "disagrees: $vector"
        cat "$work/log"
    fi
done
echo "$agreed of $total vectors agree"
[ "$total" -gt 0 ] && [ "$agreed" = "$total" ]
