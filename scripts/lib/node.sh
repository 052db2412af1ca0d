# shellcheck shell=bash
# Source this file: it installs Node.js, which builds the pages, if it must and can. Otherwise it exits.

has_node() {
    command -v npm >/dev/null && node -e 'process.exit(parseInt(process.versions.node) < 18 ? 1 : 0)'
}

install_node() {
    [[ $EUID == 0 ]] && command -v apt-get >/dev/null || return 1
    echo "Installing Node.js with apt-get."
    apt-get update -qq &&
        DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends nodejs npm >/dev/null
}

if ! { has_node || { install_node && has_node; }; }; then
    echo "Node.js 18 or later was not found, and none could be installed. Install it, and put npm on PATH." >&2
    exit 1
fi
