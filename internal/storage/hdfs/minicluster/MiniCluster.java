import java.io.*;
import java.net.InetAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.security.KeyStore;
import java.util.*;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.*;
import org.apache.hadoop.hdfs.protocol.*;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.mapreduce.v2.MiniMRYarnCluster;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.*;
import org.apache.kerby.kerberos.kerb.client.KrbClient;

/**
 * Runs Hadoop's minicluster in a folder until its input ends. minicluster.go is its other half.
 * A request is a line of words with tabs between. A reply is "status outputSize errorSize\n" and those bytes.
 */
public class MiniCluster {
  static final String USER = "analyst", SERVICE = "mini", PASSWORD = "minicluster";

  final File dir, confDir;
  final Set<String> features = new HashSet<>();
  final Configuration conf = new HdfsConfiguration();
  /** What clients are told. */
  final Configuration core = new Configuration(false), hdfs = new Configuration(false);
  final Map<Integer, MiniDFSCluster.DataNodeProperties> stopped = new HashMap<>();
  final List<String> dataNodes = new ArrayList<>();
  MiniDFSCluster cluster;
  FileSystem files;
  int active;

  /** The arguments are the folder, the number of datanodes, and then features and NAME=VALUE properties. */
  public static void main(String[] args) throws Exception {
    PrintStream replies = System.out, log = System.err;
    System.setOut(log);
    try {
      MiniCluster mini = new MiniCluster(args);
      mini.start(Integer.parseInt(args[1]));
      BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
      for (String line; (line = requests.readLine()) != null; ) {
        ByteArrayOutputStream output = new ByteArrayOutputStream(), errors = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output, true, StandardCharsets.UTF_8));
        System.setErr(new PrintStream(errors, true, StandardCharsets.UTF_8));
        int status = 1;
        try {
          status = mini.serve(line.split("\t", -1));
        } catch (Exception e) {
          e.printStackTrace();
        }
        System.setOut(log);
        System.setErr(log);
        replies.printf("%d %d %d\n", status, output.size(), errors.size());
        output.writeTo(replies);
        errors.writeTo(replies);
        replies.flush();
      }
    } catch (Throwable e) {
      e.printStackTrace(log);
    }
    Runtime.getRuntime().halt(0);
  }

  MiniCluster(String[] args) {
    dir = new File(args[0]);
    confDir = new File(dir, "conf");
    confDir.mkdirs();
    conf.set("hadoop.tmp.dir", dir + "/tmp");
    conf.setBoolean("dfs.namenode.acls.enabled", true);
    conf.setInt("dfs.namenode.fs-limits.min-block-size", 0);
    conf.setInt("dfs.heartbeat.interval", 1);
    conf.setInt("dfs.ha.tail-edits.period", 1);
    conf.setInt("dfs.datanode.scan.period.hours", -1);
    conf.setBoolean("dfs.namenode.delegation.token.always-use", true);
    conf.set("hadoop.security.key.provider.path", "jceks://file" + dir + "/keys.jceks");
    conf.set("hadoop.security.group.mapping", "org.apache.hadoop.security.NullGroupsMapping");
    for (String arg : Arrays.copyOfRange(args, 2, args.length)) {
      String[] pair = arg.split("=", 2);
      if (pair.length == 1) {
        features.add(arg);
      } else {
        share(pair[0], pair[1]);
      }
    }
  }

  void share(String name, String value) {
    conf.set(name, value);
    (name.startsWith("dfs.") ? hdfs : core).set(name, value);
  }

  void shareUnlessSet(String name, String value) {
    if (hdfs.get(name) == null && core.get(name) == null) share(name, value);
  }

  void start(int count) throws Exception {
    shareUnlessSet("dfs.replication", "" + Math.min(count, 3));
    if (features.contains("tls")) startTls();
    if (features.contains("kerberos")) startKdc();
    if (features.contains("kdc-only")) return;
    MiniDFSCluster.Builder builder = new MiniDFSCluster.Builder(conf, new File(dir, "dfs")).numDataNodes(count).storagesPerDatanode(1);
    if (features.contains("ha")) builder.nnTopology(MiniDFSNNTopology.simpleHATopology());
    cluster = builder.build();
    if (features.contains("ha")) {
      cluster.transitionToActive(0);
      Configuration failover = new Configuration(false);
      HATestUtil.setFailoverConfigurations(cluster, failover, SERVICE);
      failover.forEach(entry -> share(entry.getKey(), entry.getValue()));
      for (int i = 0; i < 2; i++) shareWebAddresses(i, "." + SERVICE + ".nn" + (i + 1));
    } else {
      share("fs.defaultFS", "hdfs://localhost:" + cluster.getNameNodePort());
      shareWebAddresses(0, "");
    }
    cluster.waitActive();
    for (DataNode node : cluster.getDataNodes()) dataNodes.add(node.getDatanodeId().getXferAddr());
    Configuration client = client();
    files = FileSystem.get(client);
    for (String open : List.of("/tmp", "/user")) FileSystem.mkdirs(files, new Path(open), new FsPermission((short) 0777));
    files.mkdirs(new Path("/user/" + USER));
    files.setOwner(new Path("/user/" + USER), USER, null);
    if (features.contains("yarn")) startYarn(client);
    save(core, "conf/core-site.xml");
    save(hdfs, "conf/hdfs-site.xml");
  }

  void shareWebAddresses(int index, String suffix) {
    share("dfs.namenode.http-address" + suffix, "localhost:" + cluster.getNameNode(index).getHttpAddress().getPort());
    if (features.contains("tls")) share("dfs.namenode.https-address" + suffix, "localhost:" + cluster.getNameNode(index).getHttpsAddress().getPort());
  }

  Configuration client() {
    Configuration client = new HdfsConfiguration();
    for (Configuration site : List.of(core, hdfs)) site.forEach(entry -> client.set(entry.getKey(), entry.getValue()));
    client.set("hadoop.tmp.dir", conf.get("hadoop.tmp.dir"));
    client.set("hadoop.security.key.provider.path", conf.get("hadoop.security.key.provider.path"));
    client.setInt("dfs.client.retry.window.base", 10);
    client.setBoolean("fs.hdfs.impl.disable.cache", true);
    return client;
  }

  void save(Configuration site, String name) throws IOException {
    try (OutputStream out = new FileOutputStream(new File(dir, name))) {
      site.writeXml(out);
    }
  }

  void startTls() throws Exception {
    File keys = new File(dir, "server.jks"), trusted = new File(confDir, "truststore.jks");
    new ProcessBuilder(System.getProperty("java.home") + "/bin/keytool", "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-alias", "server", "-keyalg", "EC",
        "-dname", "CN=localhost", "-ext", "san=dns:localhost,ip:127.0.0.1", "-storetype", "JKS", "-keystore", keys.getPath(),
        "-storepass", PASSWORD, "-keypass", PASSWORD).start().waitFor();
    KeyStore trust = KeyStore.getInstance("JKS");
    trust.load(null);
    trust.setCertificateEntry("server", KeyStore.getInstance(keys, PASSWORD.toCharArray()).getCertificate("server"));
    try (OutputStream out = new FileOutputStream(trusted)) {
      trust.store(out, PASSWORD.toCharArray());
    }
    Configuration server = new Configuration(false), client = new Configuration(false);
    server.set("ssl.server.keystore.location", keys.getPath());
    server.set("ssl.server.keystore.password", PASSWORD);
    server.set("ssl.server.keystore.keypassword", PASSWORD);
    client.set("ssl.client.truststore.location", trusted.getPath());
    client.set("ssl.client.truststore.password", PASSWORD);
    save(server, "classes/ssl-server.xml");
    save(client, "classes/ssl-client.xml");
    save(client, "conf/ssl-client.xml");
    share("dfs.http.policy", "HTTP_AND_HTTPS");
    conf.set("dfs.namenode.https-address", "localhost:0");
    for (String id : List.of("nn1", "nn2")) conf.set("dfs.namenode.https-address.minidfs-ns." + id, "localhost:0");
    conf.set("dfs.datanode.https.address", "localhost:0");
  }

  void startKdc() throws Exception {
    MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), new File(dir, "kdc"));
    kdc.start();
    File keytab = new File(dir, "hdfs.keytab"), userKeytab = new File(dir, "user.keytab"), secret = new File(dir, "http.secret");
    kdc.createPrincipal(keytab, "hdfs/localhost", "HTTP/localhost", "hive/localhost");
    kdc.createPrincipal(userKeytab, USER);
    Files.copy(kdc.getKrb5conf().toPath(), new File(confDir, "krb5.conf").toPath());
    KrbClient kinit = new KrbClient(kdc.getKrb5conf().getParentFile());
    kinit.setKdcHost(kdc.getHost());
    kinit.setKdcTcpPort(kdc.getPort());
    kinit.setAllowUdp(false);
    kinit.init();
    kinit.storeTicket(kinit.requestTgt(USER + "@" + kdc.getRealm(), userKeytab), new File(dir, "user.ccache"));

    share("hadoop.security.authentication", "kerberos");
    share("dfs.block.access.token.enable", "true");
    shareUnlessSet("dfs.data.transfer.protection", "authentication");
    for (String role : List.of("dfs.namenode", "dfs.datanode")) {
      share(role + ".kerberos.principal", "hdfs/_HOST@" + kdc.getRealm());
      conf.set(role + ".kerberos.principal", "hdfs/localhost@" + kdc.getRealm());
      conf.set(role + ".keytab.file", keytab.getPath());
    }
    Files.writeString(secret.toPath(), UUID.randomUUID().toString());
    conf.set("hadoop.http.filter.initializers", "org.apache.hadoop.hdfs.web.AuthFilterInitializer");
    conf.set("hadoop.http.authentication.type", "kerberos");
    conf.set("hadoop.http.authentication.signature.secret.file", secret.getPath());
    for (String role : List.of("hadoop.http.authentication", "dfs.web.authentication")) {
      conf.set(role + ".kerberos.principal", "HTTP/localhost@" + kdc.getRealm());
      conf.set(role + ".kerberos.keytab", keytab.getPath());
    }
    conf.setBoolean("ignore.secure.ports.for.testing", true);
    UserGroupInformation.setConfiguration(conf);
    UserGroupInformation.loginUserFromKeytab("hdfs/localhost@" + kdc.getRealm(), keytab.getPath());
  }

  void startYarn(Configuration client) throws Exception {
    Configuration yarn = new Configuration(false), given = new Configuration(client);
    String quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx400m";
    for (String name : List.of("yarn.app.mapreduce.am.command-opts", "mapreduce.map.java.opts", "mapreduce.reduce.java.opts")) yarn.set(name, quick);
    for (String name : List.of("yarn.app.mapreduce.am.scheduler.heartbeat.interval-ms", "yarn.resourcemanager.nodemanagers.heartbeat-interval-ms",
        "mapreduce.client.completion.pollinterval", "mapreduce.client.progressmonitor.pollinterval")) yarn.setInt(name, 100);
    for (String name : List.of("yarn.app.mapreduce.am.resource.mb", "mapreduce.map.memory.mb", "mapreduce.reduce.memory.mb")) yarn.setInt(name, 512);
    yarn.setInt("yarn.scheduler.minimum-allocation-mb", 256);
    yarn.set("yarn.app.mapreduce.am.staging-dir", "/tmp/staging");
    yarn.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
    yarn.set("yarn.nodemanager.disk-health-checker.enable", "false");
    // The check at the start runs all the same, and would refuse a disk that is nine tenths full.
    yarn.set("yarn.nodemanager.disk-health-checker.max-disk-utilization-per-disk-percentage", "100");
    yarn.set("yarn.nodemanager.localizer.address", "localhost:0");
    yarn.set("yarn.node-attribute.fs-store.root-dir", "file://" + dir + "/attributes");
    yarn.set("mapreduce.task.io.sort.mb", "16");
    core.forEach(entry -> yarn.set(entry.getKey(), entry.getValue()));
    yarn.forEach(entry -> given.set(entry.getKey(), entry.getValue()));
    MiniMRYarnCluster manager = new MiniMRYarnCluster("yarn", 1);
    manager.init(given);
    manager.start();
    for (String name : List.of("mapreduce.framework.name", "yarn.is.minicluster", "yarn.resourcemanager.address", "yarn.resourcemanager.scheduler.address",
        "yarn.resourcemanager.webapp.address", "mapreduce.jobhistory.address", "mapreduce.jobhistory.webapp.address")) {
      yarn.set(name, manager.getConfig().get(name).replace(InetAddress.getLocalHost().getHostName() + ":", "localhost:"));
    }
    save(yarn, "conf/yarn-site.xml");
    save(yarn, "conf/mapred-site.xml");
    yarn.forEach(entry -> core.set(entry.getKey(), entry.getValue()));
  }

  int serve(String[] words) throws Exception {
    switch (words[0]) {
      case "uri" -> System.out.print(core.get("fs.defaultFS", ""));
      case "tool" -> {
        Configuration client = client();
        return ToolRunner.run(client, tool(Class.forName(words[1]), client), Arrays.copyOfRange(words, 2, words.length));
      }
      case "stop" -> {
        int index = Integer.parseInt(words[1]);
        stopped.put(index, cluster.stopDataNode(dataNodes.get(index)));
      }
      case "restart" -> {
        for (MiniDFSCluster.DataNodeProperties node : stopped.values()) cluster.restartDataNode(node, true);
        stopped.clear();
        for (DataNode node : cluster.getDataNodes()) cluster.waitDatanodeFullyStarted(node, 60_000);
        cluster.triggerBlockReports();
      }
      case "failover" -> {
        cluster.transitionToStandby(active);
        active = 1 - active;
        cluster.transitionToActive(active);
      }
      case "holders" -> {
        for (DatanodeInfo node : block(words).getLocations()) System.out.println(dataNodes.indexOf(node.getXferAddr()));
      }
      case "corrupt" -> {
        String address = dataNodes.get(Integer.parseInt(words[3]));
        LocatedBlock located = block(words);
        ExtendedBlock part = new ExtendedBlock(located.getBlock());
        for (int i = 0; located instanceof LocatedStripedBlock group && i < group.getLocations().length; i++) {
          if (group.getLocations()[i].getXferAddr().equals(address)) part.setBlockId(part.getBlockId() + group.getBlockIndices()[i]);
        }
        for (DataNode node : cluster.getDataNodes()) {
          if (node.getDatanodeId().getXferAddr().equals(address)) cluster.corruptReplica(node, part);
        }
      }
      case "zone" -> {
        String key = UUID.randomUUID().toString();
        KeyProvider keys = cluster.getNamesystem(active).getProvider();
        keys.createKey(key, KeyProvider.options(conf));
        keys.flush();
        ((DistributedFileSystem) files).createEncryptionZone(new Path(words[1]), key);
      }
      case "tokens" -> writeTokens(words[1]);
      default -> throw new IllegalArgumentException(words[0]);
    }
    return 0;
  }

  static Tool tool(Class<?> type, Configuration client) throws Exception {
    try {
      return (Tool) type.getConstructor(Configuration.class).newInstance(client);
    } catch (NoSuchMethodException e) {
      return (Tool) ReflectionUtils.newInstance(type, client);
    }
  }

  LocatedBlock block(String[] words) throws IOException {
    return ((DistributedFileSystem) files).getClient().getLocatedBlocks(words[1], 0, Long.MAX_VALUE).get(Integer.parseInt(words[2]));
  }

  void writeTokens(String file) throws Exception {
    UserGroupInformation user = UserGroupInformation.isSecurityEnabled()
        ? UserGroupInformation.loginUserFromKeytabAndReturnUGI(USER, dir + "/user.keytab") : UserGroupInformation.createRemoteUser(USER);
    Credentials tokens = new Credentials();
    user.doAs((java.security.PrivilegedExceptionAction<Object>) () -> FileSystem.get(client()).addDelegationTokens(USER, tokens));
    try (DataOutputStream out = new DataOutputStream(new FileOutputStream(file))) {
      tokens.writeTokenStorageToStream(out);
    }
  }
}
