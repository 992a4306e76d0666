package sengi;

import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** Changes classes as they load, whichever loader they come through. */
public final class Agent implements ClassFileTransformer {
  private static final String FILE_SYSTEM = "org/apache/hadoop/fs/FileSystem";
  private static final String NEW_API = "org/apache/hadoop/mapreduce/";
  private static final String OLD_API = "org/apache/hadoop/mapred/";
  private static final String UTILITIES = "org/apache/hadoop/util/";
  private static final String AS_ON_CLUSTER = "sengi/AsOnCluster";

  static Instrumentation instrumentation;

  /** Hadoop 1's classes that are interfaces now, and the classes that took over their constructors. */
  private final Map<String, String> successors = new HashMap<>();

  private Agent() {
    for (String name : new String[] {"JobContext", "TaskAttemptContext", "TaskInputOutputContext", "MapContext", "ReduceContext"}) {
      successors.put(NEW_API + name, NEW_API + "task/" + name + "Impl");
    }
    successors.put(OLD_API + "JobContext", OLD_API + "JobContextImpl");
    successors.put(OLD_API + "TaskAttemptContext", OLD_API + "TaskAttemptContextImpl");
    successors.put(NEW_API + "Counter", NEW_API + "counters/GenericCounter");
    successors.put(NEW_API + "CounterGroup", NEW_API + "CounterGroup");
  }

  public static void premain(String ignored, Instrumentation instrumentation) throws ClassNotFoundException {
    Bridge.haltWithSengi();
    // A transformer cannot load its own parts while it is looking at them.
    Class.forName("sengi.ClassFile");
    Agent.instrumentation = instrumentation;
    instrumentation.addTransformer(new Agent());
  }

  @Override public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
    if (loader == null || name == null || name.startsWith("sengi/")) {
      return null;
    }
    try {
      switch (name) {
        case FILE_SYSTEM: return redirect(new ClassFile(bytes), name, "sengi/Files", "getFileSystemClass", "getDefaultUri");
        case UTILITIES + "GenericOptionsParser": return redirect(new ClassFile(bytes), name, AS_ON_CLUSTER, "getLibJars");
        case OLD_API + "LocalDistributedCacheManager": return redirect(new ClassFile(bytes), UTILITIES + "StringUtils", AS_ON_CLUSTER, "arrayToString");
        case NEW_API + "task/reduce/LocalFetcher": return fetchInOrder(new ClassFile(bytes));
        case OLD_API + "SpillRecord": return decodePaths(new ClassFile(bytes));
        default: return fromOlderHadoop(new ClassFile(bytes));
      }
    } catch (IOException | RuntimeException e) {
      if (name.equals(FILE_SYSTEM)) {
        // Going on could reach a real cluster.
        e.printStackTrace();
        Runtime.getRuntime().halt(70);
      }
      // The JVM says what is wrong with the class.
      return null;
    }
  }

  /** Sends the calls of static methods to those of the same names in another class. */
  private static byte[] redirect(ClassFile file, String owner, String newOwner, String... names) throws IOException {
    Set<String> left = new HashSet<>(Arrays.asList(names));
    for (int method : file.methodReferences()) {
      if (file.ownerOf(method).equals(owner) && left.remove(file.nameOf(method))) {
        file.setOwner(method, newOwner);
      }
    }
    if (!left.isEmpty()) {
      throw new IOException("this Hadoop does not call " + left + " as sengi expects");
    }
    return file.toBytes();
  }

  /** A reducer would take the maps' outputs in the order of a hash of the job's id, so that a key's values changed places from run to run. */
  private static byte[] fetchInOrder(ClassFile file) throws IOException {
    for (int method : file.methodReferences()) {
      if (file.ownerOf(method).equals("java/util/HashSet")) {
        file.setOwner(method, "java/util/TreeSet");
      }
    }
    file.replaceClasses(Collections.singletonMap("java/util/HashSet", "java/util/TreeSet"));
    return file.toBytes();
  }

  /** Hadoop opens a map's index by its percent-encoded name, so no job with a reducer could run where SENGI_HOME has a space. */
  private static byte[] decodePaths(ClassFile file) throws IOException {
    for (int method : file.methodReferences()) {
      if (file.ownerOf(method).equals("java/net/URI") && file.nameOf(method).equals("getRawPath")) {
        file.setName(method, "getPath");
      }
    }
    return file.toBytes();
  }

  /** Gives null for a class that needs no change. */
  private byte[] fromOlderHadoop(ClassFile file) throws IOException {
    boolean changed = false;
    for (int method : file.methodReferences()) {
      String owner = file.ownerOf(method), type = file.typeOf(method);
      if (successors.containsKey(owner)) {
        if (!file.nameOf(method).equals("<init>")) {
          file.forward(method, true, type);
        }
        // What remains are constructors and calls to super.
        file.setOwner(method, successors.get(owner));
        changed = true;
      } else if (owner.equals(NEW_API + "Counters") && type.endsWith("/CounterGroup;")) {
        file.forward(method, false, type.replace("/CounterGroup;", "/counters/CounterGroupBase;"));
        changed = true;
      } else if (owner.equals("org/apache/hadoop/fs/FileUtil") && file.nameOf(method).equals("copyMerge")) {
        file.setOwner(method, AS_ON_CLUSTER);
        changed = true;
      }
    }
    if (!changed) {
      return null;
    }
    file.replaceClasses(successors);
    return file.toBytes();
  }
}
