package sengi;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LocalJobRunner;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.CounterGroup;
import org.apache.hadoop.mapreduce.Counters;
import org.apache.hadoop.mapreduce.JobCounter;
import org.apache.hadoop.mapreduce.JobID;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.protocol.ClientProtocol;
import org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.util.ShutdownHookManager;
import org.apache.log4j.AppenderSkeleton;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.LoggingEvent;

/** Hadoop's local runner, whose jobs sengi numbers, records and commits. See jobs.go. */
public final class Runner extends LocalJobRunner {
  /** For each job that was submitted, what ends after its output is in place. */
  private static final Map<String, Thread> FINISHERS = new ConcurrentHashMap<>();
  private static final Map<String, String> FAILURES = new ConcurrentHashMap<>();
  /** The numbers of each job's map and reduce tasks. */
  private static final Map<String, int[]> LAUNCHED = new ConcurrentHashMap<>();

  static {
    ShutdownHookManager.get().addShutdownHook(Runner::awaitJobs, 100);
    // The local runner tells only its log why a job failed.
    Logger.getLogger(LocalJobRunner.class).addAppender(new AppenderSkeleton() {
      @Override public boolean requiresLayout() { return false; }
      @Override public void close() {}

      @Override protected void append(LoggingEvent event) {
        if (event.getThrowableInformation() != null) {
          Throwable cause = event.getThrowableInformation().getThrowable();
          FAILURES.put(event.getRenderedMessage(), (cause.getClass() == Exception.class && cause.getCause() != null ? cause.getCause() : cause).toString());
        }
      }
    });
  }

  /** Is asked before Hadoop's providers, and takes every job, whichever cluster it names. */
  public static final class Provider extends ClientProtocolProvider {
    @Override public ClientProtocol create(Configuration conf) throws IOException {
      conf.set("mapreduce.framework.name", "local");
      return new Runner(new JobConf(conf));
    }

    @Override public ClientProtocol create(InetSocketAddress ignored, Configuration conf) throws IOException { return create(conf); }
    @Override public void close(ClientProtocol ignored) {}
  }

  private final JobConf conf;

  private Runner(JobConf conf) throws IOException {
    super(conf);
    this.conf = conf;
    Bridge.call("job-connect", conf.get("mapreduce.output.fileoutputformat.outputdir"));
  }

  @Override public synchronized JobID getNewJobID() {
    try {
      List<Object> words = new ArrayList<>(Arrays.asList("job-begin", conf.getJobName()));
      words.addAll(Arrays.asList(FileInputFormat.getInputPaths(conf)));
      return JobID.forName(Bridge.call(words.toArray())[0]);
    } catch (IOException e) {
      throw new IllegalStateException(e.getMessage(), e);
    }
  }

  @Override public JobStatus submitJob(JobID id, String folder, Credentials credentials) throws IOException {
    Path file = new Path(folder, "job.xml");
    JobConf job = new JobConf(file);
    job.setClassLoader(conf.getClassLoader());
    Thread thread;
    try {
      CacheLinks.prepare(job);
      Parallelism.choose(job);
      Overrides.check(job);
      try (OutputStream out = FileSystem.getLocal(job).create(file)) {
        job.writeXml(out);
      }
      String output = job.get("mapreduce.output.fileoutputformat.outputdir");
      Bridge.call("job-submit", id, output == null ? null : new Path(output).getFileSystem(job).makeQualified(new Path(output)));
      LAUNCHED.put(id.toString(), new int[] {job.getNumMapTasks(), job.getNumReduceTasks()});
      setTime(super.submitJob(id, folder, credentials), "startTime");
      thread = threadOf(id);
    } catch (IOException | RuntimeException e) {
      Bridge.call("job-end", id, e);
      throw e;
    }
    Thread finisher = new Thread(() -> finish(id, thread), "finisher of " + id);
    FINISHERS.put(id.toString(), finisher);
    finisher.start();
    return getJobStatus(id);
  }

  private Thread threadOf(JobID id) throws IOException {
    try {
      Field jobs = LocalJobRunner.class.getDeclaredField("jobs");
      jobs.setAccessible(true);
      return (Thread) ((Map<?, ?>) jobs.get(this)).get(org.apache.hadoop.mapred.JobID.downgrade(id));
    } catch (ReflectiveOperationException e) {
      throw new IOException("this Hadoop's local runner is not as sengi expects", e);
    }
  }

  /** The local runner leaves a job's times at zero, and programs print their difference. */
  private static void setTime(JobStatus status, String name) throws IOException {
    try {
      Field time = JobStatus.class.getDeclaredField(name);
      time.setAccessible(true);
      time.setLong(status, System.currentTimeMillis());
    } catch (ReflectiveOperationException e) {
      throw new IOException("this Hadoop's JobStatus is not as sengi expects", e);
    }
  }

  /** Adds the numbers of tasks, which a cluster counts and the local runner does not. */
  @Override public Counters getJobCounters(JobID id) {
    Counters counters = super.getJobCounters(id);
    int[] tasks = LAUNCHED.get(id.toString());
    counters.findCounter(JobCounter.TOTAL_LAUNCHED_MAPS).setValue(tasks[0]);
    counters.findCounter(JobCounter.TOTAL_LAUNCHED_REDUCES).setValue(tasks[1]);
    return counters;
  }

  /** On a cluster, a job goes on after the program that submitted it. But one whose task has called System.exit would never end. */
  private static void awaitJobs() {
    for (Thread finisher : FINISHERS.values()) {
      while (!ends(finisher)) {
        for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
          String frames = Arrays.toString(stack);
          if (frames.contains("java.lang.System.exit") && frames.contains("org.apache.hadoop.mapred")) {
            Throwable exit = new Throwable("a task called System.exit");
            exit.setStackTrace(stack);
            exit.printStackTrace();
            return;
          }
        }
      }
    }
  }

  /** Waits a moment for a thread's end. */
  private static boolean ends(Thread thread) {
    try {
      thread.join(200);
    } catch (InterruptedException e) {
      // Only sengi cuts a job short, by ending the JVM.
    }
    return !thread.isAlive();
  }

  private void finish(JobID id, Thread thread) {
    while (!ends(thread)) {
      // Its state is set before it has logged a failure and cleared up.
    }
    org.apache.hadoop.mapred.JobStatus status = (org.apache.hadoop.mapred.JobStatus) super.getJobStatus(id);
    String failure = "";
    if (status.getState() != JobStatus.State.SUCCEEDED) {
      failure = FAILURES.getOrDefault(id.toString(), status.isJobComplete() ? "a task failed" : "its output format or committer could not be made");
    }
    try {
      setTime(status, "finishTime");
      List<Object> words = new ArrayList<>(Arrays.asList("job-end", id, failure));
      for (CounterGroup group : getJobCounters(id)) {
        for (Counter counter : group) {
          words.addAll(Arrays.asList(group.getDisplayName(), counter.getDisplayName(), counter.getValue()));
        }
      }
      Bridge.call(words.toArray());
    } catch (IOException | RuntimeException e) {
      failure = e.toString();
      System.err.println(id + " could not be completed: " + failure);
    }
    if (!failure.isEmpty() && status.getState() != JobStatus.State.KILLED) {
      status.setFailureInfo(failure);
      status.setRunState(org.apache.hadoop.mapred.JobStatus.FAILED);
    }
  }

  /** A job is running until its output is in place. */
  @Override public JobStatus getJobStatus(JobID id) {
    Thread finisher = FINISHERS.get(id.toString());
    boolean running = finisher != null && finisher.isAlive();
    JobStatus status = super.getJobStatus(id);
    if (status == null || !running) {
      return status;
    }
    org.apache.hadoop.mapred.JobStatus copy = (org.apache.hadoop.mapred.JobStatus) status.clone();
    copy.setRunState(org.apache.hadoop.mapred.JobStatus.RUNNING);
    return copy;
  }
}
