import java.io.*;
import java.nio.ByteBuffer;
import java.util.*;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.*;
import org.apache.hadoop.mapred.*;

/** Reads a file with Hadoop's client. For each job it prints the answer, and the median seconds once the JVM is warm. */
public class Client {
  interface Job {
    String run() throws IOException;
  }

  public static void main(String[] args) throws Exception {
    Configuration conf = new Configuration();
    Path file = new Path(args[0]);
    FileSystem files = file.getFileSystem(conf);
    int runs = Integer.parseInt(args[1]);
    CRC32 sum = new CRC32();
    read(files, file, sum);
    time(runs, () -> {
      read(files, file, null);
      return "" + sum.getValue();
    });
    time(runs, () -> scan(conf, file, files.getFileStatus(file).getLen()));
  }

  static void time(int runs, Job job) throws IOException {
    String answer = job.run();
    double[] seconds = new double[runs];
    for (int i = 0; i < runs; i++) {
      long start = System.nanoTime();
      job.run();
      seconds[i] = (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds);
    System.out.println(answer + "\n" + seconds[runs / 2]);
  }

  static void read(FileSystem files, Path file, CRC32 sum) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocateDirect(256 << 10);
    try (FSDataInputStream in = files.open(file)) {
      while (in.read(buffer.clear()) >= 0) {
        if (sum != null) sum.update(buffer.flip());
      }
    }
  }

  /** Counts the lines and adds up their first fields, with one split for each processor. */
  static String scan(Configuration conf, Path file, long size) {
    int threads = Runtime.getRuntime().availableProcessors();
    conf.setInt("io.file.buffer.size", 128 << 10);
    long[] total = IntStream.range(0, threads).parallel().mapToObj(i -> {
      long start = size * i / threads, lines = 0, sum = 0;
      try (LineRecordReader reader = new LineRecordReader(conf, new FileSplit(file, start, size * (i + 1) / threads - start, new String[0]))) {
        LongWritable offset = new LongWritable();
        for (Text line = new Text(); reader.next(offset, line); lines++) {
          byte[] bytes = line.getBytes();
          long number = 0;
          for (int at = 0; bytes[at] != '\t'; at++) number = number * 10 + bytes[at] - '0';
          sum += number;
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return new long[] {lines, sum};
    }).reduce(new long[2], (a, b) -> new long[] {a[0] + b[0], a[1] + b[1]});
    return total[0] + "\t" + total[1];
  }
}
