#!/usr/bin/env bash
# Gets what the tests need besides Python packages: real pages, and the tools that check the page scripts.
set -euo pipefail
cd "$(dirname "$0")"

missing=()
need() { [ -e "$2" ] || command -v "$2" >/dev/null || missing+=("$1"); }
need python3.11-doc "${PYTHON_DOCS:-/usr/share/doc/python3.11/html}/library/json.html"
need chromium-headless-shell "${TABWARDEN_SHELL:-chromium-headless-shell}"
need npm npm
need git git
need curl curl
need firefox-esr firefox-esr
need nginx-light /usr/sbin/nginx
need openssl openssl
need tinyproxy-bin tinyproxy
need xclip xclip
need xdotool xdotool
need xvfb Xvfb

if [ ${#missing[@]} -gt 0 ]; then
  if [ "$(id -u)" != 0 ] || ! command -v apt-get >/dev/null; then
    echo "The tests need these Debian packages, or their equivalents: ${missing[*]}" >&2
    exit 1
  fi
  apt-get update -qq
  # Container images tell dpkg to leave documentation out.
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o 'Dpkg::Options::=--path-include=/usr/share/doc/*' "${missing[@]}"
fi

# Unpacked, not installed: Debian's Chromium would load an installed ad blocker into every test.
for package in debian-reference-en git-doc postgresql-doc-15 sqlite3-doc webext-ublock-origin-chromium; do
  [ -d "packages/$package" ] && continue
  mkdir -p packages
  (cd packages && { apt-get download -qq "$package" || { apt-get update -qq && apt-get download -qq "$package"; }; } &&
    dpkg-deb --extract "$package"_*.deb "$package" && rm "$package"_*.deb)
done

npm install --no-audit --no-fund --no-package-lock --loglevel=error
node_modules/.bin/esbuild apps/*.jsx --bundle --minify --jsx=automatic --loader:.ttf=dataurl --outdir=packages/apps --log-level=error
