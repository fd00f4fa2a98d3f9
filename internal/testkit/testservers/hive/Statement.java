import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.*;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.processors.SetProcessor;
import org.apache.hive.service.cli.RowSet;
import org.apache.hive.service.cli.RowSetFactory;
import org.apache.hive.service.cli.TableSchema;
import org.apache.hive.service.rpc.thrift.*;

/** One statement, run by Hive's own driver on its session's thread. */
final class Statement {
  static final TProtocolVersion PROTOCOL = TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V8;

  /** MapReduce jobs that run within one process share static state, so they take turns. */
  private static final ReentrantLock ENGINE = new ReentrantLock(true);

  private final ExecutorService thread;
  private final Future<?> run;
  private volatile Future<TRowSet> page;
  private volatile Driver driver;
  /** The answer to SET NAME, until it is fetched. */
  private volatile String setting;
  private volatile TableSchema schema = new TableSchema();

  Statement(ExecutorService thread, HiveConf conf, String sql) {
    this.thread = thread;
    run = thread.submit(() -> {
      ENGINE.lockInterruptibly();
      try {
        execute(conf, sql);
      } finally {
        ENGINE.unlock();
      }
      return null;
    });
  }

  private void execute(HiveConf conf, String sql) throws Exception {
    CommandProcessorResponse response;
    if (sql.startsWith("SET ") && !sql.contains("=")) {
      String name = sql.substring("SET ".length());
      setting = name + "=" + conf.get(name, "");
      schema = new TableSchema().addStringColumn("set", "");
      return;
    }
    if (sql.startsWith("SET ")) {
      response = new SetProcessor().run(sql.substring("SET ".length()));
    } else {
      driver = new Driver(new HiveConf(conf));
      response = driver.run(sql);
    }
    if (response.getResponseCode() != 0) {
      throw new IllegalStateException("Error while processing statement: " + response.getErrorMessage());
    }
    if (driver != null && (driver.isFetchingTable() || sql.startsWith("EXPLAIN "))) {
      schema = new TableSchema(driver.getSchema());
    }
  }

  void awaitSuccess() throws Exception {
    run.get();
  }

  void poll(TGetOperationStatusResp status) throws InterruptedException {
    try {
      run.get(1, TimeUnit.SECONDS);
      status.setOperationState(TOperationState.FINISHED_STATE);
    } catch (TimeoutException running) {
      status.setOperationState(TOperationState.RUNNING_STATE);
    } catch (CancellationException cancelled) {
      status.setOperationState(TOperationState.CANCELED_STATE);
    } catch (ExecutionException failure) {
      status.setOperationState(TOperationState.ERROR_STATE);
      status.setErrorMessage(String.valueOf(failure.getCause().getMessage()));
    }
  }

  TTableSchema schema() {
    return schema.getSize() == 0 ? new TTableSchema(List.of()) : schema.toTTableSchema();
  }

  TRowSet fetch(int most) throws Exception {
    page = thread.submit(() -> {
      List<Object> rows = new ArrayList<>();
      if (driver != null) {
        driver.setMaxRows(most);
        driver.getResults(rows);
      } else if (setting != null) {
        rows.add(setting);
        setting = null;
      }
      RowSet result = RowSetFactory.create(schema, PROTOCOL, false);
      for (Object row : rows) {
        // SET and EXPLAIN give lines of text; every other statement gives typed cells.
        result.addRow(row instanceof Object[] cells ? cells : Arrays.asList(row).toArray());
      }
      return result.toTRowSet();
    });
    return page.get();
  }

  /** Stops the statement if it still runs. */
  synchronized void close() {
    if (driver != null && !run.isDone()) {
      driver.close();
    }
    run.cancel(true);
    if (page != null) {
      page.cancel(true);
    }
    if (!thread.isShutdown()) {
      thread.submit(() -> {
        if (driver != null) {
          driver.close();
          driver.destroy();
          driver = null;
        }
      });
    }
  }
}
