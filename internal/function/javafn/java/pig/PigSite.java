package sengi.udf;

import java.lang.reflect.Constructor;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.hadoop.mapreduce.Counter;
import org.apache.hadoop.mapreduce.counters.GenericCounter;
import org.apache.pig.backend.hadoop.executionengine.TaskContext;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigLogger;
import org.apache.pig.backend.hadoop.executionengine.physicalLayer.PigProgressable;
import org.apache.pig.impl.PigContext;
import org.apache.pig.impl.util.UDFContext;
import org.apache.pig.tools.pigstats.PigStatusReporter;
import org.joda.time.DateTimeZone;

/**
 * What Pig's classes find around them. Pig asks one instance questions in the client, and carries the UDFContext
 * to other instances in the tasks. Here each lane asks the questions again, and so has that context already.
 */
abstract class PigSite extends Site implements PigLogger, PigProgressable {
    static final String JOB = "local0_0001";

    static {
        PigStatusReporter.getInstance().setContext(new UnseenCounters());
    }

    private UDFContext context;
    private final Set<Object> warned = new HashSet<>();

    /** Starts a context in which isFrontend is true. */
    void enterClient() throws Exception {
        // Pig's own ways to a fresh context affect other threads, or share its properties.
        Constructor<UDFContext> fresh = UDFContext.class.getDeclaredConstructor();
        fresh.setAccessible(true);
        UDFContext.setUdfContext(context = fresh.newInstance());
        Properties system = (Properties) System.getProperties().clone();
        system.putAll(properties);
        context.setClientSystemProps(system);
        PigContext.setClassLoader(Thread.currentThread().getContextClassLoader());
        if (properties.containsKey("pig.datetime.default.tz")) {
            DateTimeZone.setDefault(DateTimeZone.forID(properties.get("pig.datetime.default.tz")));
        }
    }

    void enterTask() {
        String attempt = "attempt_" + JOB + "_m_000000_0";
        context.addJobConf(configuration("mapreduce.task.attempt.id", attempt, "mapreduce.task.id", "task_" + JOB + "_m_000000",
            "mapreduce.job.id", "job_" + JOB, "mapreduce.task.partition", "0", "exectype", "LOCAL", "mapreduce.job.application.attempt.id", "0"));
    }

    @Override
    void resume() {
        UDFContext.setUdfContext(context);
    }

    /** Follows PigContext.instantiateFuncFromSpec, but leaves a constructor's exception as it is. */
    static Object instantiate(String name, List<String> options) throws Exception {
        Class<?> found = load(name);
        Class<?>[] strings = new Class<?>[options.size()];
        Arrays.fill(strings, String.class);
        Constructor<?> constructor;
        try {
            constructor = found.getConstructor(strings);
        } catch (NoSuchMethodException notExact) {
            try {
                return found.getConstructor(String[].class).newInstance((Object) options.toArray(new String[0]));
            } catch (NoSuchMethodException none) {
                throw new Problem("it has no public constructor that takes " + options.size() + " strings");
            }
        }
        return constructor.newInstance(options.toArray());
    }

    /** Shows the first warning of each kind. */
    @Override
    @SuppressWarnings("rawtypes")
    public void warn(Object source, String message, Enum kind) {
        if (warned.add(kind)) {
            System.err.println("warning: " + className + ": " + message);
        }
    }

    @Override
    public void progress() {}

    @Override
    public void progress(String message) {}

    private static final class UnseenCounters extends TaskContext<Object> {
        public Object get() { return null; }
        public Counter getCounter(Enum<?> name) { return new GenericCounter(name.name(), name.name()); }
        public Counter getCounter(String group, String name) { return new GenericCounter(name, name); }
        public boolean incrCounter(Enum<?> name, long delta) { return true; }
        public boolean incrCounter(String group, String name, long delta) { return true; }
    }
}
