package sengi;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.LocalJobRunner;

/** Decides how many tasks run at once. They share one JVM, where a cluster gave each its own static fields. */
final class Parallelism {
  private static final Pattern CLASS_NAME = Pattern.compile("(?!org\\.apache\\.hadoop\\.(?!examples)|java\\.|sengi\\.)([\\w$]+\\.)*[\\w$]*[A-Za-z][\\w$]*");
  private static final Pattern CLASS_PROPERTY = Pattern.compile("(mapred|chain).*(class|mappers|formats).*");
  private static final Pattern UNCHANGING = Pattern.compile(
      "java\\.lang\\.(String|Integer|Long|Double|Float|Boolean|Character)|java\\.math\\..*|.*\\.(Pattern|Charset|Log|Logger|NullWritable|Path)");
  /** What a task needs beside its sort buffer. */
  private static final long TASK_BYTES = 200L << 20;

  private Parallelism() {}

  static void choose(JobConf job) {
    long heap = Runtime.getRuntime().maxMemory();
    int tasks = (int) Math.max(1, Math.min(Integer.getInteger("sengi.threads"), heap / (TASK_BYTES + (job.getLong("mapreduce.task.io.sort.mb", 100) << 20))));
    boolean several = job.getNumMapTasks() > 1 || job.getNumReduceTasks() > 1;
    Field shared = tasks > 1 && several && job.get(LocalJobRunner.LOCAL_MAX_MAPS) == null ? sharedField(job) : null;
    if (shared != null) {
      System.err.println("note: tasks run one at a time, because they would share the static field " + shared.getDeclaringClass().getName() + "." + shared.getName());
      tasks = 1;
    }
    job.setIfUnset(LocalJobRunner.LOCAL_MAX_MAPS, Integer.toString(tasks));
    job.setIfUnset(LocalJobRunner.LOCAL_MAX_REDUCES, job.get(LocalJobRunner.LOCAL_MAX_MAPS));
    // Each reducer would otherwise plan on the whole heap.
    int reducers = Math.max(1, Math.min(job.getNumReduceTasks(), job.getInt(LocalJobRunner.LOCAL_MAX_REDUCES, 1)));
    job.setIfUnset("mapreduce.reduce.memory.totalbytes", Long.toString(Math.min(Integer.MAX_VALUE, heap / reducers / 2)));
  }

  /** Looks in each class that the job names, and those that it extends or is nested in. */
  private static Field sharedField(JobConf job) {
    for (Map.Entry<String, String> property : job) {
      if (!CLASS_PROPERTY.matcher(property.getKey()).matches()) {
        continue;
      }
      for (String name : property.getValue().split("[;,]")) {
        try {
          Field field = CLASS_NAME.matcher(name).matches() ? sharedField(Class.forName(name, false, job.getClassLoader())) : null;
          if (field != null) {
            return field;
          }
        } catch (ClassNotFoundException | LinkageError e) {
          // It is no class, or the task will report it.
        }
      }
    }
    return null;
  }

  private static Field sharedField(Class<?> type) {
    for (Class<?> outer = type; outer != null; outer = outer.getEnclosingClass()) {
      for (Class<?> part = outer; part != null && CLASS_NAME.matcher(part.getName()).matches(); part = part.getSuperclass()) {
        for (Field field : part.getDeclaredFields()) {
          if (Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && !isConstant(field)) {
            return field;
          }
        }
      }
    }
    return null;
  }

  private static boolean isConstant(Field field) {
    Class<?> type = field.getType();
    // Nearly every word count has a static IntWritable called one.
    if (field.getName().matches("(?i)one|zero|log|logger")) {
      return !type.isPrimitive() || Modifier.isFinal(field.getModifiers());
    }
    return Modifier.isFinal(field.getModifiers()) && (type.isPrimitive() || type.isEnum() || UNCHANGING.matcher(type.getName()).matches());
  }
}
