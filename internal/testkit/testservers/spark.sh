# Spark's Thrift server. PARITY_TEST_SPARK_VERSION picks another release, and
# PARITY_TEST_SPARK_WORKERS runs the tasks in that many worker processes.
# The server's HTTP mode listens on every interface, so it stays off.

spark_version=${PARITY_TEST_SPARK_VERSION:-4.1.2}
conda_install "spark-$spark_version" --no-deps "pyspark=$spark_version"
spark_home=$installs/spark-$spark_version/pyspark
spark_port=$(free_port)
spark_jvm="-Djava.io.tmpdir=$state -Dderby.system.home=$state -XX:+UseParallelGC -XX:-UsePerfData"
spark_master='local[2]'
[ -z "${PARITY_TEST_SPARK_WORKERS:-}" ] || spark_master="local-cluster[$PARITY_TEST_SPARK_WORKERS,1,1536]"

cat >"$state/log4j2.properties" <<LOG
rootLogger.level = warn
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
LOG

# The zone is not UTC, so that a session which fails to set its own shows.
background env --chdir="$state" SPARK_HOME="$spark_home" SPARK_CONF_DIR="$state" SPARK_SCALA_VERSION=2.13 \
  SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=localhost TZ=America/Los_Angeles \
  nice "$spark_home/bin/spark-submit" --master "$spark_master" --driver-memory 2g --driver-java-options "$spark_jvm" \
  --conf spark.executor.memory=1536m --conf "spark.executor.extraJavaOptions=$spark_jvm" \
  --conf spark.ui.enabled=false --conf spark.sql.shuffle.partitions=2 --conf "spark.local.dir=$state" \
  --conf "spark.sql.warehouse.dir=$state/warehouse" --conf spark.sql.legacy.createHiveTableByDefault=false \
  --class org.apache.spark.sql.hive.thriftserver.HiveThriftServer2 spark-internal \
  --hiveconf hive.server2.thrift.bind.host=127.0.0.1 --hiveconf "hive.server2.thrift.port=$spark_port" \
  --hiveconf "hive.exec.scratchdir=$state/scratch" --hiveconf hive.server2.enable.doAs=false

spark_answers() {
  (: <>"/dev/tcp/127.0.0.1/$spark_port") && java -XX:TieredStopAtLevel=1 -Duser.home="$state" -cp "$spark_home/jars/*" \
    org.apache.hive.beeline.BeeLine -u "jdbc:hive2://127.0.0.1:$spark_port" -n test -e 'SELECT count(*) FROM range(2)'
}
await 300 spark_answers
export PARITY_TEST_SPARK=spark://test@127.0.0.1:$spark_port/default
