package sengi.udf;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.apache.pig.LoadCaster;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.ResourceSchema;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.builtin.Utf8StorageConverter;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataReaderWriter;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.apache.pig.impl.util.ObjectSerializer;
import org.apache.pig.impl.util.Utils;

/** A LoadFunc. Its args are the location as it was written, the working folder, and the fields of AS. */
final class PigLoad extends PigFiles {
    private String location;
    private Job client;

    private LoadFunc loader() throws Exception {
        LoadFunc loader = as(LoadFunc.class, instantiate(className, options));
        loader.setUDFContextSignature(signature);
        return loader;
    }

    /** Gives the fields of the loader's own schema, and the files to cache and to ship. */
    @Override
    Object describe() throws Exception {
        enterClient();
        client = clientJob();
        LoadFunc loader = loader();
        location = loader.relativeToAbsolutePath((String) args.get(0), new Path((String) args.get(1)));
        ResourceSchema schema = null;
        if (loader instanceof LoadMetadata) {
            if (args.get(2) != null) {
                client.getConfiguration().set(Utils.getScriptSchemaKey(signature), ObjectSerializer.serialize(PigValues.schema(args.get(2))));
            }
            schema = ((LoadMetadata) loader).getSchema(location, client);
        }
        return Arrays.asList(schema == null ? null : PigValues.fields(Schema.getPigSchema(schema)), loader.getCacheFiles(), loader.getShipFiles());
    }

    /** Reads each split into a new file of a folder, and lists those. */
    @Override
    Object run(List<Object> request) throws Exception {
        describe();
        LoadFunc planner = loader();
        planner.setLocation(location, client);
        List<String> files = new ArrayList<>();
        for (InputSplit split : ((InputFormat<?, ?>) planner.getInputFormat()).getSplits(client)) {
            File file = new File((String) request.get(0), "part-" + files.size());
            try (DataOutputStream out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file), 1 << 16))) {
                read(split, files.size(), out);
            }
            files.add(file.getPath());
        }
        return files;
    }

    private void read(InputSplit split, int task, DataOutputStream out) throws Exception {
        TaskAttemptID attempt = attempt(false, task);
        Job job = taskJob(client, attempt);
        LoadFunc loader = loader();
        loader.setLocation(location, job);
        TaskAttemptContext context = new TaskAttemptContextImpl(job.getConfiguration(), attempt);
        PigSplit wrapped = new PigSplit(new InputSplit[] {split}, 0, new ArrayList<>(), task);
        wrapped.setConf(job.getConfiguration());
        LoadCaster caster = loader.getLoadCaster();
        boolean castsItself = caster != null && caster.getClass() != Utf8StorageConverter.class;
        List<FieldSchema> declared = args.get(2) == null ? list(null) : PigValues.schema(args.get(2)).getFields();
        try (RecordReader<?, ?> reader = ((InputFormat<?, ?>) loader.getInputFormat()).createRecordReader(split, context)) {
            reader.initialize(split, context);
            loader.prepareToRead(reader, wrapped);
            for (Tuple tuple; (tuple = loader.getNext()) != null; ) {
                for (int i = 0; castsItself && i < tuple.size(); i++) {
                    if (tuple.get(i) instanceof DataByteArray) {
                        tuple.set(i, cast(caster, ((DataByteArray) tuple.get(i)).get(), i < declared.size() ? declared.get(i) : null));
                    }
                }
                out.write(RECORD_MARK);
                DataReaderWriter.writeDatum(out, tuple);
            }
        }
    }

    /** sengi casts as Utf8StorageConverter does, so any other caster must do its work here, where only AS is known. */
    private static Object cast(LoadCaster caster, byte[] bytes, FieldSchema to) throws Exception {
        switch (to == null ? DataType.BYTEARRAY : to.type) {
            case DataType.BOOLEAN: return caster.bytesToBoolean(bytes);
            case DataType.INTEGER: return caster.bytesToInteger(bytes);
            case DataType.LONG: return caster.bytesToLong(bytes);
            case DataType.FLOAT: return caster.bytesToFloat(bytes);
            case DataType.DOUBLE: return caster.bytesToDouble(bytes);
            case DataType.BIGINTEGER: return caster.bytesToBigInteger(bytes);
            case DataType.BIGDECIMAL: return caster.bytesToBigDecimal(bytes);
            case DataType.DATETIME: return caster.bytesToDateTime(bytes);
            case DataType.CHARARRAY: return caster.bytesToCharArray(bytes);
            case DataType.TUPLE: return caster.bytesToTuple(bytes, new ResourceSchema.ResourceFieldSchema(to));
            case DataType.BAG: return caster.bytesToBag(bytes, new ResourceSchema.ResourceFieldSchema(to));
            case DataType.MAP: return caster.bytesToMap(bytes, new ResourceSchema.ResourceFieldSchema(to));
            default: throw new Problem("it has a LoadCaster of its own, so the AS of its LOAD must give each field a type");
        }
    }
}
