#!/bin/sh
# Unpacks a release archive outside the checkout, and does what its pages on C and Go say.
#
# A fenced block whose info string ends in `file=NAME` is a file, the `sh run` blocks are the commands, and the
# `text output` blocks are what they print.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export PREFIX="$work/unpacked"
mkdir "$PREFIX"
tar -xzf "$1" -C "$PREFIX" --strip-components=1

cd "$PREFIX"
for file in LICENSE share/man/man1/ytt.1 share/man/man1/ytt-batch.1 share/bash-completion/completions/ytt \
    share/zsh/site-functions/_ytt share/fish/vendor_completions.d/ytt.fish; do
    [ -s "$file" ] || { echo "the archive lacks $file"; exit 1; }
done
bin/ytt -f share/ytt/examples/storefront/config | grep -q '^kind: Deployment$'

cd share/doc/ytt
for page in *.md; do
    [ "$page" = index.md ] || grep -qF "]($page)" index.md || { echo "the manual's index lacks $page"; exit 1; }
    awk '/^```/ { in_code = !in_code } !in_code' "$page" | grep -o ']([^):#]*[)#]' | sed 's/^](//; s/.$//' | while read -r link; do
        [ -z "$link" ] || [ -e "$link" ] || { echo "$page has a broken link to $link"; exit 1; }
    done
done

for page in c go; do
    mkdir "$work/$page"
    cd "$work/$page"
    awk '
        /^```$/ { into = "" }
        into { print > into }
        /^```sh run$/ { into = "commands" }
        /^```text output$/ { into = "expected" }
        /^```.* file=/ { into = substr($2, 6); system("mkdir -p $(dirname " into ")") }
    ' "$PREFIX/share/doc/ytt/$page.md"
    env -u PKG_CONFIG_PATH -u LD_LIBRARY_PATH sh -eu commands > actual
    diff -u expected actual
done
