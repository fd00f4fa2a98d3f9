# PostgreSQL, for `with`: the installed one, else Debian's (as root) or conda-forge's.
# PARITY_TEST_POSTGRES signs in as a superuser.

postgres_bin() {
  local initdb
  for initdb in $(printf '%s\n' /usr/lib/postgresql/*/bin/initdb | sort -rV) "$(command -v initdb)" "$installs/postgres/bin/initdb"; do
    [ -x "$initdb" ] && dirname "$(realpath "$initdb")" && return
  done
  return 1
}

# postgres_serve COMMAND...: turns SIGTERM, on which the server would wait for its clients, into a stop at once.
postgres_serve() {
  "$@" &
  trap 'kill -QUIT $!; wait' TERM
  wait
}

if ! postgres_bin >/dev/null; then
  if ((EUID == 0)) && command -v apt-get >/dev/null; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends postgresql >/dev/null
  else
    conda_install postgres postgresql
  fi
fi

pg_bin=$(postgres_bin) pg_port=$(free_port) pg_password=$(od -An -N12 -tx1 /dev/urandom | tr -d ' \n')
pg_as=(env -C "$state")
(umask 077 && echo "$pg_password" >"$state/password")
if ((EUID == 0)); then # the server refuses to run as root
  chown -R nobody "$state"
  pg_as+=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
fi

"${pg_as[@]}" "$pg_bin/initdb" --pgdata="$state/data" --username=postgres --pwfile="$state/password" \
  --auth=scram-sha-256 --encoding=UTF8 --locale=C.UTF-8 --no-sync >"$state/log"

# Durability is off, and a table of six million rows fits in the buffers.
background postgres_serve "${pg_as[@]}" "$pg_bin/postgres" -D "$state/data" -p "$pg_port" \
  -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200 \
  -c shared_buffers=1536MB -c work_mem=64MB -c maintenance_work_mem=256MB -c dynamic_shared_memory_type=mmap \
  -c fsync=off -c synchronous_commit=off -c full_page_writes=off \
  -c wal_level=minimal -c max_wal_senders=0 -c max_wal_size=4GB -c timezone=UTC

export PARITY_TEST_POSTGRES="postgres://postgres:$pg_password@127.0.0.1:$pg_port/postgres?sslmode=disable"
await 30 "$pg_bin/psql" --no-psqlrc --command='SELECT 1' "$PARITY_TEST_POSTGRES"
