# shellcheck shell=bash disable=SC1091,SC2154
# MariaDB: the installed one, else Debian's, which takes root to install. PARITY_TEST_MARIADB signs in as root.
source "$here/mysqld"
if [ ! -x /usr/sbin/mariadbd ]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends mariadb-server-core mariadb-client-core >/dev/null
fi
mariadb-install-db --no-defaults --user="$(id -un)" --datadir="$state/data" --auth-root-authentication-method=normal --skip-test-db >"$state/log" 2>&1
mysqld_serve PARITY_TEST_MARIADB /usr/sbin/mariadbd mariadb
