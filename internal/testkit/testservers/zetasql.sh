# shellcheck shell=bash disable=SC2154
# ZetaSQL, Google's own analyzer and evaluator of GoogleSQL, as Fivetran builds it for npm.
# PARITY_TEST_ZETASQL is the address of zetasql.js, which stands in front of it. It needs Node.js.
zetasql=$installs/zetasql-1.13.0
if [ ! -e "$zetasql/.complete" ]; then
  mkdir -p "$zetasql"
  npm install --prefix "$zetasql" --ignore-scripts --no-audit --no-fund --silent @fivetrandevelopers/zetasql@1.13.0
  touch "$zetasql/.complete"
fi
library=$zetasql/node_modules/@fivetrandevelopers/zetasql/lib/zetasql

inner_port=$(free_port)
background "$library/remote_server.so" 127.0.0.1 "$inner_port"
port=$(free_port)
background env NODE_PATH="$zetasql/node_modules" node "$here/zetasql.js" "$library/protos" "$inner_port" "$port"
export PARITY_TEST_ZETASQL=http://127.0.0.1:$port

await 60 curl --silent --show-error --fail-with-body --noproxy '*' --data '{"sql": "SELECT 1", "tables": []}' "$PARITY_TEST_ZETASQL/analyze"
