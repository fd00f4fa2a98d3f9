# Hive 2.3.9's compiler and MapReduce engine, which ship inside Spark 3.5,
# behind the small HiveServer2 front in hive/.

conda_install spark-3.5.5 --no-deps pyspark=3.5.5
hive_classes="$state/classes:$installs/spark-3.5.5/pyspark/jars/*"
hive_port=$(free_port)
javac -J-XX:TieredStopAtLevel=1 -proc:none -nowarn -cp "$hive_classes" -d "$state/classes" "$here"/hive/*.java

# Counts come from stored statistics unless a session says otherwise, as in Hive 3.
hive_settings=(
  hive.compute.query.using.stats=true
  "hive.metastore.warehouse.dir=$state/warehouse" "hive.exec.scratchdir=$state/scratch" "hadoop.tmp.dir=$state"
  "mapreduce.jobtracker.staging.root.dir=$state/staging"
  hive.metastore.schema.verification=false datanucleus.schema.autoCreateAll=true
  mapreduce.framework.name=local mapreduce.task.io.sort.mb=8 hive.exec.counters.pull.interval=20
  hive.exec.submit.local.task.via.child=false hive.auto.convert.join=false hive.cbo.enable=false
)
hive_opens=(java.lang java.net java.nio java.io java.util java.util.concurrent java.util.concurrent.atomic)
hive_opens=("${hive_opens[@]/#/--add-opens=java.base/}")
background env --chdir="$state" nice java -Xmx1500m -Xss16m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
  "${hive_opens[@]/%/=ALL-UNNAMED}" -Djava.io.tmpdir="$state" -Duser.home="$state" -Duser.timezone=UTC -Dfile.encoding=UTF-8 \
  -cp "$hive_classes" HiveFront "$hive_port" "${hive_settings[@]}"

# The front opens its port only after a query has succeeded.
hive_listens() { (: <>"/dev/tcp/127.0.0.1/$hive_port"); }
await 300 hive_listens
export PARITY_TEST_HIVE="hive://test@127.0.0.1:$hive_port/default?auth=nosasl"
