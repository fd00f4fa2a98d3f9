import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.rpc.thrift.*;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/**
 * Serves Hive's engine over the calls of the HiveServer2 protocol that a query needs, on loopback
 * and without SASL. Arguments: PORT SETTING=VALUE...
 */
public final class HiveFront {
  private static final TStatus OK = new TStatus(TStatusCode.SUCCESS_STATUS);

  private final HiveConf defaults = new HiveConf();
  private final Map<THandleIdentifier, Session> sessions = new ConcurrentHashMap<>();
  private final Map<THandleIdentifier, Statement> statements = new ConcurrentHashMap<>();

  public static void main(String[] arguments) throws Exception {
    HiveFront front = new HiveFront();
    for (int i = 1; i < arguments.length; i++) {
      String[] setting = arguments[i].split("=", 2);
      front.defaults.set(setting[0], setting[1]);
    }
    Session first = new Session(front.defaults, Map.of());
    first.start("SELECT count(*) FROM (SELECT 1) one").awaitSuccess();
    first.close();

    Object service = Proxy.newProxyInstance(HiveFront.class.getClassLoader(), new Class<?>[] {TCLIService.Iface.class},
        (proxy, call, request) -> {
          try {
            return HiveFront.class.getDeclaredMethod("answer", call.getParameterTypes()).invoke(front, request);
          } catch (InvocationTargetException failure) {
            Object response = call.getReturnType().getConstructor().newInstance();
            TStatus status = new TStatus(TStatusCode.ERROR_STATUS);
            status.setErrorMessage(String.valueOf(failure.getCause().getMessage()));
            call.getReturnType().getMethod("setStatus", TStatus.class).invoke(response, status);
            return response;
          }
        });
    TServerSocket socket = new TServerSocket(new InetSocketAddress("127.0.0.1", Integer.parseInt(arguments[0])));
    new TThreadPoolServer(new TThreadPoolServer.Args(socket).processor(new TCLIService.Processor<>((TCLIService.Iface) service))).serve();
  }

  private static THandleIdentifier newHandle() {
    ByteBuffer id = ByteBuffer.wrap(UUID.randomUUID().toString().getBytes());
    return new THandleIdentifier(id, id);
  }

  private Statement statement(TOperationHandle handle) {
    return statements.computeIfAbsent(handle.getOperationId(), id -> {
      throw new IllegalArgumentException("Invalid OperationHandle");
    });
  }

  TOpenSessionResp answer(TOpenSessionReq request) throws Exception {
    THandleIdentifier id = newHandle();
    sessions.put(id, new Session(defaults, request.isSetConfiguration() ? request.getConfiguration() : Map.of()));
    TOpenSessionResp response = new TOpenSessionResp(OK, Statement.PROTOCOL);
    response.setSessionHandle(new TSessionHandle(id));
    return response;
  }

  TCloseSessionResp answer(TCloseSessionReq request) {
    sessions.remove(request.getSessionHandle().getSessionId()).close();
    return new TCloseSessionResp(OK);
  }

  TExecuteStatementResp answer(TExecuteStatementReq request) {
    THandleIdentifier id = newHandle();
    statements.put(id, sessions.get(request.getSessionHandle().getSessionId()).start(request.getStatement()));
    TExecuteStatementResp response = new TExecuteStatementResp(OK);
    response.setOperationHandle(new TOperationHandle(id, TOperationType.EXECUTE_STATEMENT, true));
    return response;
  }

  TGetOperationStatusResp answer(TGetOperationStatusReq request) throws Exception {
    TGetOperationStatusResp response = new TGetOperationStatusResp(OK);
    statement(request.getOperationHandle()).poll(response);
    return response;
  }

  TGetResultSetMetadataResp answer(TGetResultSetMetadataReq request) {
    TGetResultSetMetadataResp response = new TGetResultSetMetadataResp(OK);
    response.setSchema(statement(request.getOperationHandle()).schema());
    return response;
  }

  TFetchResultsResp answer(TFetchResultsReq request) throws Exception {
    TFetchResultsResp response = new TFetchResultsResp(OK);
    response.setHasMoreRows(false); // as HiveServer2 always says
    response.setResults(statement(request.getOperationHandle()).fetch((int) request.getMaxRows()));
    return response;
  }

  TCancelOperationResp answer(TCancelOperationReq request) {
    statement(request.getOperationHandle()).close();
    return new TCancelOperationResp(OK);
  }

  TCloseOperationResp answer(TCloseOperationReq request) {
    statements.remove(request.getOperationHandle().getOperationId()).close();
    return new TCloseOperationResp(OK);
  }
}
