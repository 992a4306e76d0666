package sengi;

import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BufferedFSInputStream;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.DelegateToFileSystem;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FsServerDefaults;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.Progressable;
import org.apache.hadoop.util.ShutdownHookManager;

/** Hadoop's view of sengi's files. sengi looks up every path (see files.go), and only a file's bytes are handled here. */
public class Files extends FileSystem {
  private static final long BLOCK = 128 << 20;
  private static final int BUFFER = 64 << 10;
  private static final int STATUS_WORDS = 8;
  private static final AtomicBoolean WARNED = new AtomicBoolean();

  private URI uri = URI.create("file:///");
  private String home = System.getProperty("user.home");
  private Path workingDirectory = new Path(new File(System.getProperty("user.dir")).toURI());

  /** Takes the place of FileSystem's method of this name, so that no property can aim a job at a cluster. */
  public static Class<? extends FileSystem> getFileSystemClass(String scheme, Configuration conf) throws IOException {
    if (scheme.equals("file")) {
      return Local.class;
    }
    boolean ours = Arrays.asList(System.getProperty("sengi.schemes").split(" ")).contains(scheme.toLowerCase());
    return ours ? Files.class : FileSystem.getFileSystemClass(scheme, conf);
  }

  /**
   * Takes the place of FileSystem's too. A program that builds its configuration from the cluster's files, which are not here, is left
   * with Hadoop's default of file:///, and would take real files for the cluster's. It gets sengi's default instead.
   */
  public static URI getDefaultUri(Configuration conf) {
    URI named = FileSystem.getDefaultUri(conf);
    if (!named.getScheme().equals("file")) {
      return named;
    }
    String[] sources = conf.getPropertySources(FS_DEFAULT_NAME_KEY);
    boolean chosen = sources != null && !sources[0].contains("core-default.xml");
    URI ours = URI.create(System.getProperty("sengi.default"));
    if (chosen && !ours.getScheme().equals("file") && !WARNED.getAndSet(true)) {
      System.err.println("note: the program has made file:/// its default file system, so its paths name real files, and not the sandbox's");
    }
    return chosen ? named : ours;
  }

  /** Local files, with no checksum files beside them. */
  public static class Local extends LocalFileSystem {
    /** Tasks spill through this, and demand its class. */
    private final FileSystem raw = new RawLocalFileSystem() {
      // Hadoop's own starts a chmod.
      @Override public void setPermission(Path path, FsPermission permission) throws IOException { fs.setPermission(path, permission); }
    };

    public Local() {
      // Hadoop counts bytes by class, so local files need one of their own.
      super(new Files() {});
      super.setWriteChecksum(false);
      super.setVerifyChecksum(false);
    }

    @Override public void initialize(URI name, Configuration conf) throws IOException {
      super.initialize(name, conf);
      raw.initialize(name, conf);
    }

    @Override public FileSystem getRaw() { return raw; }
    @Override public void setWriteChecksum(boolean ignored) {}

    @Override public File pathToFile(Path path) {
      return new File(makeQualified(path).toUri().getPath());
    }
  }

  /** The same files for FileContext. */
  public static class ForContext extends DelegateToFileSystem {
    public ForContext(URI uri, Configuration conf) throws IOException, URISyntaxException {
      super(uri, new Files(), conf, uri.getScheme(), false);
    }

    @Override public void checkPath(Path path) {}
  }

  @Override public void initialize(URI name, Configuration conf) throws IOException {
    super.initialize(name, conf);
    setConf(conf);
    if (name.getScheme().startsWith("s3")) {
      for (Map.Entry<String, String> property : conf.getValByRegex("^fs\\.s3[an]?\\.").entrySet()) {
        String[] sources = conf.getPropertySources(property.getKey());
        if (sources == null || !sources[0].contains("core-default.xml")) {
          Bridge.call("configure", property.getKey(), property.getValue());
        }
      }
    }
    // A program may act as another user, whose relative paths start from that user's folder.
    UserGroupInformation caller = UserGroupInformation.getCurrentUser();
    boolean isUsual = caller.getUserName().equals(System.getenv("HADOOP_USER_NAME"));
    if (!name.getScheme().equals("file")) {
      uri = URI.create(name.getScheme() + "://" + (name.getAuthority() == null ? "sandbox" : name.getRawAuthority()));
      home = isUsual ? System.getProperty("sengi.user.dir") : "/user/" + caller.getShortUserName();
      workingDirectory = getHomeDirectory();
    }
    URI start = new Path(System.getProperty("sengi.start")).toUri();
    if (isUsual && start.getScheme().equals(uri.getScheme())) {
      setWorkingDirectory(new Path(null, null, start.getPath()));
    }
  }

  @Override public URI getUri() { return uri; }
  @Override public String getScheme() { return uri.getScheme(); }
  @Override public String getCanonicalServiceName() { return null; }
  @Override public Path getWorkingDirectory() { return workingDirectory; }
  @Override public void setWorkingDirectory(Path dir) { workingDirectory = makeQualified(dir); }
  @Override public long getDefaultBlockSize() { return BLOCK; }

  @Override public Path getHomeDirectory() {
    return new Path(uri.getScheme(), uri.getAuthority(), home);
  }

  /** Hadoop's Trash asks this whether the namenode keeps what is deleted. */
  @Override public FsServerDefaults getServerDefaults(Path path) throws IOException {
    FsServerDefaults usual = super.getServerDefaults(path);
    long minutes = Long.parseLong(Bridge.call("trash", makeQualified(path))[0]);
    return new FsServerDefaults(usual.getBlockSize(), usual.getBytesPerChecksum(), usual.getWritePacketSize(), usual.getReplication(),
        usual.getFileBufferSize(), usual.getEncryptDataTransfer(), minutes, usual.getChecksumType());
  }

  /** Any host will do: a job may name the cluster that was its default. */
  @Override protected void checkPath(Path path) {
    String scheme = path.toUri().getScheme();
    if (scheme != null && !scheme.equalsIgnoreCase(getScheme())) {
      throw new IllegalArgumentException("Wrong FS: " + path + ", expected: " + uri);
    }
  }

  @Override public FileStatus getFileStatus(Path path) throws IOException {
    path = makeQualified(path);
    return status(path, Bridge.call("stat", path), 0);
  }

  private static FileStatus status(Path path, String[] words, int at) {
    boolean isFolder = Boolean.parseBoolean(words[at + 2]);
    long time = Long.parseLong(words[at + 4]);
    return new FileStatus(Long.parseLong(words[at + 1]), isFolder, Integer.parseInt(words[at + 3]), isFolder ? 0 : BLOCK, time, time,
        new FsPermission(Short.parseShort(words[at + 5])), words[at + 6], words[at + 7], path);
  }

  @Override public FileStatus[] listStatus(Path path) throws IOException {
    FileStatus self = getFileStatus(path);
    if (!self.isDirectory()) {
      return new FileStatus[] {self};
    }
    String[] words = Bridge.call("list", self.getPath());
    FileStatus[] children = new FileStatus[words.length / STATUS_WORDS];
    for (int i = 0; i < children.length; i++) {
      children[i] = status(new Path(self.getPath(), new Path(null, null, words[i * STATUS_WORDS])), words, i * STATUS_WORDS);
    }
    return children;
  }

  @Override public FSDataInputStream open(Path path, int ignored) throws IOException {
    String[] found = Bridge.call("open", makeQualified(path));
    Input input = found[0].isEmpty() ? new RemoteInput(found[1], Long.parseLong(found[2])) : new LocalInput(found[0]);
    return new FSDataInputStream(new BufferedFSInputStream(input, BUFFER) {
      /** A closed stream of HDFS still tells its position, and record readers ask. */
      private long closedAt = -1;

      @Override public long getPos() throws IOException { return closedAt < 0 ? super.getPos() : closedAt; }

      @Override public void close() throws IOException {
        closedAt = getPos();
        super.close();
      }
    });
  }

  @Override public FSDataOutputStream create(Path path, FsPermission permission, boolean overwrite, int buffer, short replication, long block,
      Progressable progress) throws IOException {
    Output output = new Output(Bridge.call("create", makeQualified(path), overwrite));
    applyUnlessDefault(path, permission, 0644);
    return new FSDataOutputStream(output, statistics);
  }

  @Override public FSDataOutputStream createNonRecursive(Path path, FsPermission permission, EnumSet<CreateFlag> flags, int buffer, short replication,
      long block, Progressable progress) throws IOException {
    if (!getFileStatus(makeQualified(path).getParent()).isDirectory()) {
      throw new FileNotFoundException("Parent is not a directory: " + path);
    }
    return create(path, permission, flags.contains(CreateFlag.OVERWRITE), buffer, replication, block, progress);
  }

  @Override public FSDataOutputStream append(Path path, int buffer, Progressable progress) throws IOException {
    return new FSDataOutputStream(new Output(Bridge.call("append", makeQualified(path))), statistics, getFileStatus(path).getLen());
  }

  @Override public boolean truncate(Path path, long length) throws IOException {
    long size = getFileStatus(path).getLen();
    if (length > size) {
      throw new IllegalArgumentException("Cannot truncate to a larger file size. Current size: " + size + ", truncate size: " + length + ".");
    }
    Bridge.call("truncate", makeQualified(path), length);
    return true;
  }

  @Override public boolean mkdirs(Path path, FsPermission permission) throws IOException {
    if (!isDirectory(path)) {
      Bridge.call("mkdirs", makeQualified(path));
      applyUnlessDefault(path, permission, 0755);
    }
    return true;
  }

  private void applyUnlessDefault(Path path, FsPermission permission, int usual) throws IOException {
    if (permission != null && (permission = permission.applyUMask(FsPermission.getUMask(getConf()))).toShort() != usual) {
      setPermission(path, permission);
    }
  }

  @Override public boolean rename(Path from, Path to) throws IOException {
    return Boolean.parseBoolean(Bridge.call("rename", makeQualified(from), makeQualified(to))[0]);
  }

  @Override public boolean delete(Path path, boolean recursive) throws IOException {
    return Boolean.parseBoolean(Bridge.call("delete", makeQualified(path), recursive)[0]);
  }

  @Override public void setPermission(Path path, FsPermission permission) throws IOException {
    Bridge.call("change", makeQualified(path), permission.toShort(), null, null, null, null);
  }

  @Override public void setOwner(Path path, String owner, String group) throws IOException {
    Bridge.call("change", makeQualified(path), null, owner, group, null, null);
  }

  @Override public boolean setReplication(Path path, short replication) throws IOException {
    Bridge.call("change", makeQualified(path), null, null, null, replication, null);
    return true;
  }

  @Override public void setTimes(Path path, long modified, long accessed) throws IOException {
    if (modified >= 0) {
      Bridge.call("change", makeQualified(path), null, null, null, null, modified);
    }
  }

  private abstract class Input extends FSInputStream {
    private long position;

    abstract long size() throws IOException;

    /** Gives -1 at the end. */
    abstract int readAt(long from, byte[] into, int offset, int length) throws IOException;

    @Override public long getPos() { return position; }
    @Override public boolean seekToNewSource(long ignored) { return false; }
    @Override public int available() throws IOException { return (int) Math.max(0, Math.min(Integer.MAX_VALUE, size() - position)); }

    @Override public void seek(long to) throws IOException {
      if (to < 0) {
        throw new EOFException("Cannot seek to a negative offset");
      }
      position = to;
    }

    @Override public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override public int read(byte[] into, int offset, int length) throws IOException {
      int count = length == 0 ? 0 : readAt(position, into, offset, length);
      if (count > 0) {
        position += count;
        if (statistics != null) {
          statistics.incrementBytesRead(count);
        }
      }
      return count;
    }
  }

  private final class LocalInput extends Input {
    private final RandomAccessFile file;

    LocalInput(String name) throws IOException { file = new RandomAccessFile(name, "r"); }

    @Override long size() throws IOException { return file.length(); }
    @Override public void close() throws IOException { file.close(); }

    @Override int readAt(long from, byte[] into, int offset, int length) throws IOException {
      file.seek(from);
      return file.read(into, offset, length);
    }
  }

  /** A file of a cluster or bucket, which sengi holds open. */
  private final class RemoteInput extends Input {
    private final String handle;
    private final long size;

    RemoteInput(String handle, long size) {
      this.handle = handle;
      this.size = size;
    }

    @Override long size() { return size; }
    @Override public void close() throws IOException { Bridge.call("release", handle); }

    @Override int readAt(long from, byte[] into, int offset, int length) throws IOException {
      byte[] bytes = Bridge.callForBytes("read", handle, from, length)[0];
      System.arraycopy(bytes, 0, into, offset, bytes.length);
      return bytes.length == 0 ? -1 : bytes.length;
    }
  }

  /** As with HDFS, what a program wrote and never closed is kept when it exits. */
  private static final class Output extends BufferedOutputStream {
    private static final Set<Output> OPEN = ConcurrentHashMap.newKeySet();

    static {
      if (!ShutdownHookManager.get().isShutdownInProgress()) {
        ShutdownHookManager.get().addShutdownHook(Output::closeAll, FileSystem.SHUTDOWN_HOOK_PRIORITY - 1);
      }
    }

    /** The local file, and a second word if that only stands for a remote one. */
    private final String[] place;

    Output(String[] place) throws IOException {
      super(new FileOutputStream(place[0], true), BUFFER);
      this.place = place;
      OPEN.add(this);
    }

    @Override public void close() throws IOException {
      if (OPEN.remove(this)) {
        super.close();
        if (place.length > 1) {
          Bridge.call("send", place[0]);
        }
      }
    }

    private static void closeAll() {
      for (Output output : OPEN) {
        try {
          output.close();
        } catch (IOException e) {
          e.printStackTrace();
        }
      }
    }
  }
}
