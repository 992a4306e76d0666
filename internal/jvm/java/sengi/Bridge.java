package sengi;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.Socket;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;

/** A connection to the sengi that started this JVM. See bridge.go. */
public final class Bridge {
  private static final Queue<Bridge> IDLE = new ConcurrentLinkedQueue<>();

  private final DataInputStream in;
  private final DataOutputStream out;

  private Bridge() throws IOException {
    String[] address = System.getenv("SENGI_BRIDGE").split(":");
    Socket socket = new Socket(Proxy.NO_PROXY);
    socket.connect(new InetSocketAddress(address[0], Integer.parseInt(address[1])));
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream()));
    out.writeBytes(address[2]);
    out.flush();
  }

  /** Halts the JVM as soon as sengi is gone, or has hung up. */
  static void haltWithSengi() {
    Thread watcher = new Thread("sengi") {
      @Override public void run() {
        try {
          new Bridge().in.read();
        } catch (IOException gone) {
          // That is the same news.
        }
        Runtime.getRuntime().halt(143);
      }
    };
    watcher.setDaemon(true);
    watcher.start();
  }

  /** Makes the call that the first word names. */
  public static String[] call(Object... words) throws IOException {
    byte[][] bytes = callForBytes(words);
    String[] reply = new String[bytes.length];
    for (int i = 0; i < reply.length; i++) {
      reply[i] = text(bytes[i]);
    }
    return reply;
  }

  static byte[][] callForBytes(Object... words) throws IOException {
    Bridge bridge = IDLE.poll();
    if (bridge == null) {
      bridge = new Bridge();
    }
    bridge.out.writeInt(words.length);
    for (Object word : words) {
      if (word instanceof Path) {
        // A fragment names a link in the distributed cache, and is no part of the file's name.
        URI uri = ((Path) word).toUri();
        word = new Path(uri.getScheme(), uri.getAuthority(), uri.getPath());
      }
      byte[] bytes = (word == null ? "" : word.toString()).getBytes(StandardCharsets.UTF_8);
      bridge.out.writeInt(bytes.length);
      bridge.out.write(bytes);
    }
    bridge.out.flush();
    byte[][] reply = new byte[bridge.in.readInt() - 1][];
    String failure = text(bridge.readWord());
    for (int i = 0; i < reply.length; i++) {
      reply[i] = bridge.readWord();
    }
    IDLE.add(bridge);
    switch (failure) {
      case "": return reply;
      case "missing": throw new FileNotFoundException(text(reply[0]));
      case "exists": throw new FileAlreadyExistsException(text(reply[0]));
      default: throw new IOException(text(reply[0]));
    }
  }

  private static String text(byte[] bytes) { return new String(bytes, StandardCharsets.UTF_8); }

  private byte[] readWord() throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }
}
