# shellcheck shell=bash
# Source this file: it sets MYSQL_BIN to the folder of MySQL's mysqld, which it installs if it must and can. If it
# cannot, it names the remedy, and with CI=true it exits.

mysql_folder=$HOME/.cache/nifi-incremental/mysql

# MariaDB installs a mysqld too.
find_mysql() {
    local program
    for program in "${MYSQL_BIN:-}/mysqld" "$(command -v mysqld)" /usr/sbin/mysqld "$mysql_folder/bin/mysqld"; do
        if [[ -x $program && $("$program" --version) != *MariaDB* ]]; then
            MYSQL_BIN=$(dirname "$program")
            export MYSQL_BIN
            return 0
        fi
    done
    return 1
}

# Debian has no MySQL.
install_mysql_from_conda_forge() {
    command -v micromamba >/dev/null || return 1
    echo "Installing MySQL with micromamba."
    micromamba create --yes --quiet --prefix "$mysql_folder" --override-channels --channel conda-forge \
        mysql-server >/dev/null &&
        find_mysql
}

if ! { find_mysql || install_mysql_from_conda_forge; }; then
    echo "The MySQL suite cannot run: MySQL's mysqld was not found, and could not be installed." >&2
    echo "Install micromamba, or install MySQL 8.4 or later and set MYSQL_BIN to the folder of mysqld." >&2
    if [[ ${CI:-} == true ]]; then
        echo "CI=true allows no skips." >&2
        exit 1
    fi
fi
