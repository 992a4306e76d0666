package club;

import java.io.IOException;
import java.util.Iterator;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.*;

/** Finds, for each boat, the year in which its longest-serving member joined. */
public class Veterans {
  /** Turns "id,boat,joined,owes" into the pair (boat, joined). */
  public static class Years extends MapReduceBase implements Mapper<LongWritable, Text, Text, IntWritable> {
    @Override
    public void map(LongWritable offset, Text line, OutputCollector<Text, IntWritable> out, Reporter reporter) throws IOException {
      String[] fields = line.toString().split(",");
      out.collect(new Text(fields[1]), new IntWritable(Integer.parseInt(fields[2])));
    }
  }

  /** Gets a boat with all its years, and keeps the earliest. */
  public static class Earliest extends MapReduceBase implements Reducer<Text, IntWritable, Text, IntWritable> {
    @Override
    public void reduce(Text boat, Iterator<IntWritable> years, OutputCollector<Text, IntWritable> out, Reporter reporter) throws IOException {
      int earliest = Integer.MAX_VALUE;
      while (years.hasNext()) {
        earliest = Math.min(earliest, years.next().get());
      }
      out.collect(boat, new IntWritable(earliest));
    }
  }

  public static void main(String[] args) throws IOException {
    JobConf job = new JobConf(Veterans.class);
    job.setJobName("veterans");
    job.setMapperClass(Years.class);
    job.setReducerClass(Earliest.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(IntWritable.class);
    FileInputFormat.setInputPaths(job, new Path(args[0]));
    FileOutputFormat.setOutputPath(job, new Path(args[1]));
    JobClient.runJob(job);
  }
}
