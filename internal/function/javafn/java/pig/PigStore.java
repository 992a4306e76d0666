package sengi.udf;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.FileInputStream;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobStatus;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.OverwritableStoreFunc;
import org.apache.pig.ResourceSchema;
import org.apache.pig.StoreFuncInterface;
import org.apache.pig.StoreMetadata;
import org.apache.pig.StoreResources;
import org.apache.pig.data.DataReaderWriter;
import org.apache.pig.data.Tuple;

/** A StoreFunc. Its args are the location as it was written, the working folder, the rows' fields, and whether reducers write them. */
final class PigStore extends PigFiles {
    private String location;
    private ResourceSchema schema;

    private StoreFuncInterface storer() throws Exception {
        StoreFuncInterface storer = as(StoreFuncInterface.class, instantiate(className, options));
        storer.setStoreFuncUDFContextSignature(signature);
        return storer;
    }

    /** Gives the location, and the files to cache and to ship. */
    @Override
    Object describe() throws Exception {
        enterClient();
        StoreFuncInterface storer = storer();
        location = storer.relToAbsPathForStoreLocation((String) args.get(0), new Path((String) args.get(1)));
        if (args.get(2) != null) {
            storer.checkSchema(schema = new ResourceSchema(PigValues.schema(args.get(2))));
        }
        StoreResources needs = storer instanceof StoreResources ? (StoreResources) storer : null;
        return Arrays.asList(location, needs == null ? null : needs.getCacheFiles(), needs == null ? null : needs.getShipFiles());
    }

    /** Checks the output, and then stores the files of the request, if there are any. Each is a task's. */
    @Override
    Object run(List<Object> files) throws Exception {
        describe();
        Job client = clientJob();
        StoreFuncInterface storer = storer();
        storer.setStoreLocation(location, client);
        if (storer instanceof OverwritableStoreFunc && ((OverwritableStoreFunc) storer).shouldOverwrite()) {
            throw new Problem("sengi does not overwrite with a StoreFunc in Java: put rmf before the STORE");
        }
        OutputFormat<?, ?> format = storer.getOutputFormat();
        format.checkOutputSpecs(client);
        if (files.isEmpty()) {
            return null;
        }
        TaskAttemptContext whole = new TaskAttemptContextImpl(client.getConfiguration(), attempt(false, 0));
        OutputCommitter committer = format.getOutputCommitter(whole);
        committer.setupJob(whole);
        try {
            for (int task = 0; task < files.size(); task++) {
                write(client, attempt((Boolean) args.get(3), task), (String) files.get(task));
            }
            committer.commitJob(whole);
        } catch (Throwable failure) {
            committer.abortJob(whole, JobStatus.State.FAILED);
            storer.cleanupOnFailure(location, client);
            throw failure;
        }
        if (storer instanceof StoreMetadata && schema != null) {
            ((StoreMetadata) storer).storeSchema(schema, location, client);
        }
        storer.cleanupOnSuccess(location, client);
        return null;
    }

    private void write(Job client, TaskAttemptID attempt, String file) throws Exception {
        Job job = taskJob(client, attempt);
        StoreFuncInterface storer = storer();
        storer.setStoreLocation(location, job);
        TaskAttemptContext context = new TaskAttemptContextImpl(job.getConfiguration(), attempt);
        OutputFormat<?, ?> format = storer.getOutputFormat();
        OutputCommitter committer = format.getOutputCommitter(context);
        committer.setupTask(context);
        RecordWriter<?, ?> writer = format.getRecordWriter(context);
        storer.prepareToWrite(writer);
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream(file), 1 << 16))) {
            while (in.read() >= 0) {
                in.skipBytes(RECORD_MARK.length - 1);
                storer.putNext((Tuple) DataReaderWriter.readDatum(in));
            }
        }
        writer.close(context);
        if (committer.needsTaskCommit(context)) {
            committer.commitTask(context);
        }
    }
}
