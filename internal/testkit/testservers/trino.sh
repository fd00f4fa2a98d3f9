# shellcheck shell=bash disable=SC2154
# Trino with the catalogs memory, which holds every type; iceberg, which keeps its
# tables in the s3 and glue servers; hive and delta, for files on s3; and tpch.
# PARITY_TEST_TRINO names memory.default. The user "restricted" may set no catalog's session property.
: "${PARITY_TEST_S3:?trino needs the s3 server first}" "${PARITY_TEST_GLUE:?trino needs the glue server first}"
conda_install trino-434 --no-deps trino-server=434
conda_install jdk-17 openjdk=17

trino_home=$installs/trino-434/opt/trino-server
port=$(free_port)
mkdir -p "$state/etc/catalog" "$state/plugin" "$state/tmp"
ln -s "$trino_home"/plugin/{memory,iceberg,hive,delta-lake,tpch} "$state/plugin"
create_bucket iceberg

cat >"$state/etc/config.properties" <<END
node.environment=test
node.bind-ip=127.0.0.1
node.internal-address=127.0.0.1
http-server.http.port=$port
http-server.log.enabled=false
discovery.uri=http://127.0.0.1:$port
web-ui.enabled=false
plugin.dir=$state/plugin
catalog.config-dir=$state/etc/catalog
END
printf '%s\n' access-control.name=file "security.config-file=$state/etc/rules.json" >"$state/etc/access-control.properties"
echo '{"catalog_session_properties": [{"user": "restricted", "allow": false}, {"allow": true}]}' >"$state/etc/rules.json"
printf '%s\n' connector.name=memory memory.max-data-per-node=512MB >"$state/etc/catalog/memory.properties"
echo connector.name=tpch >"$state/etc/catalog/tpch.properties"
trino_s3="hive.s3.endpoint=$PARITY_TEST_S3
hive.s3.region=us-east-1
hive.s3.path-style-access=true
hive.s3.aws-access-key=parity-test
hive.s3.aws-secret-key=parity-test"
cat >"$state/etc/catalog/iceberg.properties" <<END
connector.name=iceberg
iceberg.catalog.type=glue
hive.metastore.glue.region=us-east-1
hive.metastore.glue.endpoint-url=$PARITY_TEST_GLUE
hive.metastore.glue.aws-access-key=parity-test
hive.metastore.glue.aws-secret-key=parity-test
hive.metastore.glue.default-warehouse-dir=s3://iceberg/
$trino_s3
END
cat >"$state/etc/catalog/hive.properties" <<END
connector.name=hive
hive.metastore=file
hive.metastore.catalog.dir=file://$state/metastore
hive.security=allow-all
$trino_s3
END
cat >"$state/etc/catalog/delta.properties" <<END
connector.name=delta_lake
hive.metastore=file
hive.metastore.catalog.dir=file://$state/delta-metastore
delta.enable-non-concurrent-writes=true
$trino_s3
END

background env --chdir "$state" "$installs/jdk-17/bin/java" -Xmx2G -XX:TieredStopAtLevel=1 -Djdk.attach.allowAttachSelf=true \
  -Dfile.encoding=UTF-8 -Djava.io.tmpdir="$state/tmp" -Dconfig="$state/etc/config.properties" \
  -cp "$trino_home/lib/*" io.trino.server.TrinoServer

# trino_runs SQL: follows a statement's pages, and succeeds if the statement does.
trino_runs() {
  local ask=(curl --silent --show-error --fail --noproxy '*' --header 'X-Trino-User: parity') next='"nextUri":"([^"]+)"' page
  page=$("${ask[@]}" --data "$1" "http://127.0.0.1:$port/v1/statement") || return
  while [[ $page =~ $next ]]; do page=$("${ask[@]}" "${BASH_REMATCH[1]}") || return; done
  [[ $page != *'"errorName"'* ]] || { echo "${page:0:2000}" && false; }
}
# The port opens, and reads work, some seconds before a node can take a write.
await 300 trino_runs 'CREATE TABLE IF NOT EXISTS memory.default.ready AS SELECT 1 AS one'
await 60 trino_runs 'DROP TABLE memory.default.ready'
export PARITY_TEST_TRINO="trino://parity@127.0.0.1:$port/memory/default?tls=false"
