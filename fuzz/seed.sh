#!/bin/sh
# Fills corpus/TARGET with the inputs of the project's own tests, one case a file.
set -eu
cd "$(dirname "$0")"

# Usage: cut_up TARGET SEPARATOR FILE...   A new seed starts at each match of SEPARATOR, which is left out.
cut_up() {
    target=$1 separator=$2
    shift 2
    mkdir -p "corpus/$target"
    awk -v separator="$separator" -v prefix="corpus/$target/seed-$#-" '
        FNR == 1 || $0 ~ separator { close(file); file = prefix (++count) }
        { sub(separator, ""); print > file }' "$@"
}

cases=../engine/tests/cases
cut_up yaml '^====$' ../yaml/tests/yaml/inputs/*/*.txt ../yaml/tests/yaml/inputs/*/*.yml
cut_up compiler '^$' ../compiler/tests/compiler/mistakes/*
cut_up compiler '^(===|--) .*' "$cases"/*/*.case ../compiler/tests/compiler/listings/*
cut_up render '^=== ' "$cases"/*/*.case ../engine/tests/reuse/*.case
cut_up capi '^=== ' "$cases"/*/*.case

# The first two strings of each call are its pattern and its subject.
mkdir -p corpus/regexp
grep -h 'regexp\.' "$cases"/*/*.case | awk -F'"' 'NF > 4 {
    gsub(/\\\\/, "\\"); file = "corpus/regexp/seed-" NR; printf "%s\n%s\n%s", $2, $6, $4 > file; close(file) }'
