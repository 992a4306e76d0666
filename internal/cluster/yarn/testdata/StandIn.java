import java.io.*;
import java.util.*;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.*;
import org.apache.hadoop.util.*;

/**
 * Takes the place of hadoop-streaming.jar in tests where that cannot be had. It has only the options that sengi gives,
 * and keeps the habits that sengi must allow for: properties in the environment, and no output from a reducer with no input.
 */
public class StandIn extends Configured implements Tool {
  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new StandIn(), args));
  }

  @SuppressWarnings("unchecked")
  public int run(String[] args) throws Exception {
    JobConf job = new JobConf(getConf(), StandIn.class);
    for (int i = 0; i < args.length; i += 2) {
      String value = args[i + 1];
      boolean isCommand = value.startsWith("/bin/sh -c '");
      if (isCommand) job.set("standin.command", value.substring(value.indexOf('\'') + 1, value.length() - 1));
      switch (args[i]) {
        case "-io" -> job.setOutputKeyClass(Map.of("rawbytes", BytesWritable.class).get(value));
        case "-input" -> FileInputFormat.addInputPaths(job, value);
        case "-output" -> FileOutputFormat.setOutputPath(job, new Path(value));
        case "-inputformat" -> job.setInputFormat((Class<InputFormat<?, ?>>) Class.forName(value));
        case "-outputformat" -> job.setOutputFormat((Class<OutputFormat<?, ?>>) Class.forName(value));
        case "-numReduceTasks" -> job.setNumReduceTasks(Integer.parseInt(value));
        case "-mapper" -> job.setMapperClass(isCommand ? Piped.class : Class.forName(value).asSubclass(Mapper.class));
        case "-reducer" -> job.setReducerClass(Piped.class);
        default -> throw new IllegalArgumentException(args[i]);
      }
    }
    job.setOutputValueClass(BytesWritable.class);
    JobClient client = new JobClient(job);
    return client.monitorAndPrintJob(job, client.submitJob(job)) ? 0 : 1;
  }

  public static class Piped implements Mapper<Object, Object, BytesWritable, BytesWritable>, Reducer<Object, Object, BytesWritable, BytesWritable> {
    Process program;
    DataOutputStream input;
    OutputCollector<BytesWritable, BytesWritable> output;

    public void configure(JobConf job) {
      ProcessBuilder builder = new ProcessBuilder("/bin/sh", "-c", job.get("standin.command")).redirectError(ProcessBuilder.Redirect.INHERIT);
      job.forEach(property -> builder.environment().put(property.getKey().replaceAll("[^A-Za-z0-9]", "_"), property.getValue()));
      try {
        program = builder.start();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      input = new DataOutputStream(program.getOutputStream());
    }

    public void map(Object key, Object value, OutputCollector<BytesWritable, BytesWritable> collector, Reporter reporter) throws IOException {
      output = collector;
      for (Object field : List.of(key, value)) {
        // A BytesWritable is written after its length, which is all that rawbytes is.
        (field instanceof BytesWritable bytes ? bytes : new BytesWritable(field.toString().getBytes())).write(input);
      }
    }

    public void reduce(Object key, Iterator<Object> values, OutputCollector<BytesWritable, BytesWritable> collector, Reporter reporter) throws IOException {
      while (values.hasNext()) map(key, values.next(), collector, reporter);
    }

    /** A task of sengi's writes nothing before its input has ended. */
    public void close() throws IOException {
      input.close();
      PushbackInputStream records = new PushbackInputStream(program.getInputStream());
      BytesWritable key = new BytesWritable(), value = new BytesWritable();
      for (int next; (next = records.read()) >= 0; ) {
        records.unread(next);
        key.readFields(new DataInputStream(records));
        value.readFields(new DataInputStream(records));
        if (output != null) output.collect(key, value);
      }
      int code = program.onExit().join().exitValue();
      if (code != 0) throw new RuntimeException("subprocess failed with code " + code);
    }
  }
}
