package sengi.udf;

import java.lang.reflect.Array;
import java.lang.reflect.Type;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.apache.pig.EvalFunc;
import org.apache.pig.builtin.MonitoredUDF;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.util.UDFContext;

/** Does what MonitoredUDFExecutor does, which needs an old Guava: a call that fails or takes too long gives a default. */
final class PigMonitor {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final EvalFunc<?> function;
    private final MonitoredUDF limits;
    private final Object otherwise;

    PigMonitor(EvalFunc<?> function) {
        this.function = function;
        limits = function.getClass().getAnnotation(MonitoredUDF.class);
        Type type = function.getReturnType();
        Object defaults = type == Integer.class ? limits.intDefault() : type == Long.class ? limits.longDefault() : type == Float.class ? limits.floatDefault()
            : type == Double.class ? limits.doubleDefault() : type == String.class ? limits.stringDefault() : new Object[0];
        otherwise = Array.getLength(defaults) == 0 ? null : Array.get(defaults, 0);
        UDFContext context = UDFContext.getUDFContext();
        thread.execute(() -> UDFContext.setUdfContext(context));
    }

    Object exec(Tuple input) throws Exception {
        Future<?> result = thread.submit(() -> function.exec(input));
        try {
            return result.get(limits.duration(), limits.timeUnit());
        } catch (TimeoutException | ExecutionException failure) {
            result.cancel(true);
            String handler = failure instanceof TimeoutException ? "handleTimeout" : "handleError";
            limits.errorCallback().getMethod(handler, EvalFunc.class, Exception.class).invoke(null, function, failure);
            return otherwise;
        }
    }

    void close() {
        thread.shutdownNow();
    }
}
