package sengi.udf;

import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.Serializer;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.apache.hadoop.io.BinaryComparable;

/** A SerDe whose records are text. Its args are the table's properties and, if it is to write, the type of the rows. */
final class HiveSerDe extends HiveSite {
    private Deserializer reader;
    private Serializer writer;
    private ObjectInspector rows;
    private TypeInfo written;

    /** Gives the columns. */
    @Override
    Object describe() throws Exception {
        Properties table = new Properties();
        table.putAll((Map<?, ?>) args.get(0));
        if (args.size() > 1) {
            writer = as(Serializer.class, instantiate());
            writer.initialize(configuration(), table);
            written = TypeInfoUtils.getTypeInfoFromTypeString((String) args.get(1));
            rows = TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(written);
        } else {
            reader = as(Deserializer.class, instantiate());
            reader.initialize(configuration(), table);
            rows = reader.getObjectInspector();
        }
        return columns(as(StructObjectInspector.class, rows));
    }

    @Override
    void call(Wire in, Wire out) throws Exception {
        if (writer == null) {
            in.skip(1);
            HiveValues.write(out, reader.deserialize(HiveValues.text(in)), rows);
            return;
        }
        Object record = writer.serialize(HiveValues.read(in, written), rows);
        if (!(record instanceof BinaryComparable)) {
            throw new Problem("sengi writes only a Text or a BytesWritable, and it made " + record);
        }
        out.bytes(Wire.BYTES, ((BinaryComparable) record).getBytes(), ((BinaryComparable) record).getLength());
    }
}
