# shellcheck shell=bash disable=SC1091,SC2154
# MySQL 9.6, which has no MD5. PARITY_TEST_MYSQL9 signs in as root.
source "$here/mysqld"
mysql_serve PARITY_TEST_MYSQL9 9.6.0
