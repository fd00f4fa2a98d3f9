# shellcheck shell=bash disable=SC1091,SC2154
# MySQL 8.4. PARITY_TEST_MYSQL8 signs in as root.
source "$here/mysqld"
mysql_serve PARITY_TEST_MYSQL8 8.4.2
