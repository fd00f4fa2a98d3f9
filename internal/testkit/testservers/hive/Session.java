import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.processors.SetProcessor;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.serde2.SerDeUtils;
import org.apache.hadoop.hive.serde2.thrift.ThriftFormatter;

/** A Hive session. Hive keeps its state in thread-local variables, so each has a thread. */
final class Session {
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final HiveConf conf;
  private volatile Statement latest;

  Session(HiveConf defaults, Map<String, String> settings) throws Exception {
    conf = new HiveConf(defaults);
    conf.set(SerDeUtils.LIST_SINK_OUTPUT_FORMATTER, ThriftFormatter.class.getName());
    conf.setInt(SerDeUtils.LIST_SINK_OUTPUT_PROTOCOL, Statement.PROTOCOL.getValue());
    // As on a secured cluster, users may change only the settings on Hive's default list, and one that was added to it.
    conf.setModifiableWhiteListRegex(conf.getVar(HiveConf.ConfVars.HIVE_AUTHORIZATION_SQL_STD_AUTH_CONFIG_WHITELIST) + "|hive\\.lock\\.numretries");
    thread.submit(() -> {
      SessionState.start(conf).setIsHiveServerQuery(true);
      for (Map.Entry<String, String> setting : settings.entrySet()) {
        if (setting.getKey().startsWith("set:")) {
          SetProcessor.setVariable(setting.getKey().substring("set:".length()), setting.getValue());
        }
      }
      return null;
    }).get();
  }

  Statement start(String sql) {
    return latest = new Statement(thread, conf, sql);
  }

  void close() {
    if (latest != null) {
      latest.close();
    }
    thread.submit(() -> {
      SessionState.get().close();
      Hive.closeCurrent();
      return null;
    });
    thread.shutdown();
  }
}
