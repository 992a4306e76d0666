package sengi.udf;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.pig.impl.util.UDFContext;

/** A LoadFunc or a StoreFunc. Its rows cross in local files, as BinStorage writes them. */
abstract class PigFiles extends PigSite {
    static final byte[] RECORD_MARK = {1, 2, 3};

    /** A job of the client, whose properties the tasks inherit. */
    Job clientJob() throws Exception {
        Configuration conf = new Configuration();
        for (Map.Entry<String, String> property : properties.entrySet()) {
            conf.set(property.getKey(), property.getValue());
        }
        return Job.getInstance(conf);
    }

    static TaskAttemptID attempt(boolean reduces, int task) {
        return TaskAttemptID.forName(String.format("attempt_%s_%s_%06d_0", JOB, reduces ? "r" : "m", task));
    }

    static Job taskJob(Job client, TaskAttemptID attempt) throws Exception {
        Job job = Job.getInstance(client.getConfiguration());
        Configuration conf = job.getConfiguration();
        conf.set("mapreduce.job.id", attempt.getJobID().toString());
        conf.set("mapreduce.task.id", attempt.getTaskID().toString());
        conf.set("mapreduce.task.attempt.id", attempt.toString());
        conf.setInt("mapreduce.task.partition", attempt.getTaskID().getId());
        conf.setInt("mapreduce.job.application.attempt.id", 0);
        UDFContext.getUDFContext().addJobConf(conf);
        return job;
    }
}
