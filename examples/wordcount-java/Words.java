import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.conf.Configured;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.hadoop.mapreduce.lib.output.FileOutputFormat;
import org.apache.hadoop.util.Tool;
import org.apache.hadoop.util.ToolRunner;

/** Usage: hadoop jar words.jar INPUT OUTPUT */
public class Words extends Configured implements Tool {
  /** Gives each word of a line, in lower case, with a count of one. */
  public static class Emit extends Mapper<Object, Text, Text, LongWritable> {
    @Override protected void map(Object offset, Text entry, Context out) throws IOException, InterruptedException {
      for (String token : entry.toString().toLowerCase(Locale.ROOT).split("\\s+")) {
        if (!token.isEmpty()) {
          out.write(new Text(token), new LongWritable(1));
        }
      }
    }
  }

  /** Adds up a word's counts. Sums can be added again, so it is the combiner too. */
  public static class Total extends Reducer<Text, LongWritable, Text, LongWritable> {
    @Override protected void reduce(Text token, Iterable<LongWritable> counts, Context out) throws IOException, InterruptedException {
      long times = 0;
      for (LongWritable count : counts) {
        times += count.get();
      }
      out.write(token, new LongWritable(times));
    }
  }

  @Override public int run(String[] paths) throws Exception {
    Job job = Job.getInstance(getConf(), "words of the logbook");
    job.setJarByClass(Words.class);
    FileInputFormat.setInputPaths(job, paths[0]);
    job.setMapperClass(Emit.class);
    job.setCombinerClass(Total.class);
    job.setReducerClass(Total.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(LongWritable.class);
    FileOutputFormat.setOutputPath(job, new Path(paths[1]));
    return job.waitForCompletion(true) ? 0 : 1;
  }

  public static void main(String[] args) throws Exception {
    System.exit(ToolRunner.run(new Words(), args));
  }
}
