import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.api.AbortTxnRequest;
import org.apache.hadoop.hive.metastore.api.CommitTxnRequest;
import org.apache.hadoop.hive.metastore.api.OpenTxnRequest;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorResponse;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.hadoop.hive.shims.ShimLoader;
import org.apache.hadoop.hive.thrift.HadoopThriftAuthBridge;
import org.apache.hadoop.hive.thrift.TUGIContainingTransport;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.thrift.TProcessor;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TFramedTransport;
import org.apache.thrift.transport.TServerSocket;
import org.apache.thrift.transport.TTransport;
import org.apache.thrift.transport.TTransportFactory;

/**
 * Hive with its metastore in memory. It takes a command on each line, and answers with rows and then "=ok" or "=error".
 * HiveMetaStore's own main listens on every address, so this puts its handler behind its transports on loopback.
 */
public class Metastore {
  private final HiveConf conf = new HiveConf();
  private final ThriftHiveMetastore.Iface handler;

  Metastore(String dir) throws Exception {
    conf.set("hive.metastore.warehouse.dir", "file:" + dir + "/warehouse");
    SessionState.start(conf);
    handler = HiveMetaStore.newRetryingHMSHandler("test", conf, false);
    TxnDbUtil.prepDb(conf);
  }

  private String listen(TTransportFactory transports, TProcessor processor) throws Exception {
    ServerSocket socket = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
    TThreadPoolServer.Args args = new TThreadPoolServer.Args(new TServerSocket(socket)).processor(processor).transportFactory(transports);
    new Thread(new TThreadPoolServer(args)::serve).start();
    return "" + socket.getLocalPort();
  }

  private List<String> run(String line) throws Exception {
    String[] words = line.split(" ");
    switch (words[0]) {
      case "plain":
        return List.of(listen(new TUGIContainingTransport.Factory(), new TUGIBasedProcessor<>(handler)));
      case "framed":
        return List.of(listen(new TUGIContainingTransport.Factory() {
          @Override
          public TUGIContainingTransport getTransport(TTransport socket) {
            return super.getTransport(new TFramedTransport(socket));
          }
        }, new TUGIBasedProcessor<>(handler)));
      case "kerberos":
        System.setProperty("java.security.krb5.conf", words[1]);
        Configuration secure = new Configuration();
        secure.set("hadoop.security.authentication", "kerberos");
        UserGroupInformation.setConfiguration(secure);
        HadoopThriftAuthBridge.Server bridge = ShimLoader.getHadoopThriftAuthBridge().createServer(words[2], "hive/localhost@EXAMPLE.COM");
        return List.of(listen(bridge.createTransportFactory(Map.of("javax.security.sasl.qop", words[3])),
            bridge.wrapProcessor(new ThriftHiveMetastore.Processor<>(handler))));
      case "open":
        return List.of("" + handler.open_txns(new OpenTxnRequest(1, "test", "localhost")).getTxn_ids().get(0));
      case "abort":
        handler.abort_txn(new AbortTxnRequest(Long.parseLong(words[1])));
        return List.of();
      case "commit":
        handler.commit_txn(new CommitTxnRequest(Long.parseLong(words[1])));
        return List.of();
      case "set":
        conf.set(words[1], words[2]);
        return List.of();
      default:
        return query(line);
    }
  }

  private List<String> query(String statement) throws Exception {
    Driver driver = new Driver(conf);
    CommandProcessorResponse response = driver.run(statement);
    if (response.getResponseCode() != 0) {
      throw new Exception(response.getErrorMessage(), response.getException());
    }
    List<String> rows = new ArrayList<>();
    while (driver.getResults(rows)) {
      // Each call adds some rows.
    }
    driver.close();
    return rows;
  }

  public static void main(String[] args) throws Exception {
    PrintStream replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    try {
      Metastore hive = new Metastore(args[0]);
      BufferedReader commands = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String line = commands.readLine(); line != null; line = commands.readLine()) {
        try {
          hive.run(line).forEach(replies::println);
          replies.println("=ok");
        } catch (Exception | LinkageError e) {
          e.printStackTrace();
          replies.println("=error");
        }
      }
    } catch (Throwable e) {
      e.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }
}
