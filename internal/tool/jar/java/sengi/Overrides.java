package sengi;

import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.Reducer;

/** Warns of a map or a reduce that overrides nothing. Hadoop then calls its own, and the job succeeds with its input as its answer. */
final class Overrides {
  private Overrides() {}

  static void check(JobConf job) {
    // A reducer is often the combiner too.
    Set<String> warnings = new LinkedHashSet<>();
    check(job, "mapreduce.job.map.class", Mapper.class, "map", warnings, Object.class, Object.class, Mapper.Context.class);
    if (job.getNumReduceTasks() > 0) {
      for (String property : Arrays.asList("mapreduce.job.combine.class", "mapreduce.job.reduce.class")) {
        check(job, property, Reducer.class, "reduce", warnings, Object.class, Iterable.class, Reducer.Context.class);
      }
    }
    warnings.forEach(System.err::println);
  }

  /** The parameters are those of Hadoop's method once generics are erased. The compiler gives each class that overrides it such a method. */
  private static void check(JobConf job, String property, Class<?> base, String name, Set<String> warnings, Class<?>... parameters) {
    Method unused = null;
    try {
      Class<?> type = job.get(property) == null ? null : job.getClassByNameOrNull(job.getTrimmed(property));
      for (; type != null && type != base; type = type.getSuperclass()) {
        for (Method method : type.getDeclaredMethods()) {
          if (method.getName().equals("run") || method.getName().equals(name) && Arrays.equals(method.getParameterTypes(), parameters)) {
            return;
          } else if (unused == null && method.getName().equalsIgnoreCase(name)) {
            unused = method;
          }
        }
      }
    } catch (LinkageError e) {
      // The task will report it.
      return;
    }
    if (unused != null) {
      warnings.add(String.format("warning: %s.%s does not override %s.%s, so Hadoop never calls it, and passes the records on as they are%n"
          + "  Give the class its four types, as in extends %3$s<K, V, K2, V2>, and declare %4$s(K key, %s, Context context) with @Override.",
          unused.getDeclaringClass().getName(), unused.getName(), base.getSimpleName(), name, base == Mapper.class ? "V value" : "Iterable<V> values"));
    }
  }
}
