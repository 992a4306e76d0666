package sengi.udf;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.pig.data.BagFactory;
import org.apache.pig.data.DataBag;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;
import org.joda.time.DateTime;
import org.joda.time.DateTimeZone;

/** Pig's values and schemas on the wire. A field is its name, its type's code and a list of its members, or null for none. */
final class PigValues {
    static final TupleFactory TUPLES = TupleFactory.getInstance();

    /** A datetime names its region by the hash of the region's id. */
    private static final class Regions {
        static final Map<Integer, String> BY_HASH = new HashMap<>();

        static {
            for (String id : DateTimeZone.getAvailableIDs()) {
                BY_HASH.put(id.hashCode(), id);
            }
        }
    }

    static Object read(Wire in) {
        byte tag = in.data.get();
        switch (tag) {
            case Wire.BYTES: return new DataByteArray(in.bytes());
            case Wire.STRUCT: return TUPLES.newTupleNoCopy(members(in));
            case Wire.LIST: return bag(Site.list(members(in)));
            case Wire.MAP:
                Map<Object, Object> map = new HashMap<>();
                for (int left = in.data.getInt(); left > 0; left--) {
                    map.put(read(in), read(in));
                }
                return map;
            case Wire.DATE_TIME:
                long millis = in.data.getLong();
                int offset = in.data.getInt(), hash = in.data.getInt();
                String region = hash == 0 ? null : Regions.BY_HASH.get(hash);
                return new DateTime(millis, region == null ? DateTimeZone.forOffsetMillis(1000 * offset) : DateTimeZone.forID(region));
            default: return in.read(tag);
        }
    }

    static DataBag bag(List<Tuple> tuples) {
        return BagFactory.getInstance().newDefaultBag(tuples);
    }

    private static List<Object> members(Wire in) {
        int count = in.data.getInt();
        List<Object> members = new ArrayList<>(count);
        while (members.size() < count) {
            members.add(read(in));
        }
        return members;
    }

    static void write(Wire out, Object value) throws Exception {
        if (value == null || value instanceof String || value instanceof Number || value instanceof Boolean) {
            out.write(value);
        } else if (value instanceof DataByteArray) {
            byte[] bytes = ((DataByteArray) value).get();
            out.bytes(Wire.BYTES, bytes == null ? new byte[0] : bytes, bytes == null ? 0 : bytes.length);
        } else if (value instanceof Tuple) {
            Tuple tuple = (Tuple) value;
            out.tag(Wire.STRUCT).putInt(tuple.size());
            for (int i = 0; i < tuple.size(); i++) {
                write(out, tuple.get(i));
            }
        } else if (value instanceof DataBag) {
            int start = out.tag(Wire.LIST).putInt(0).position(), count = 0;
            for (Tuple tuple : (DataBag) value) {
                write(out, tuple);
                count++;
            }
            out.data.putInt(start - 4, count);
        } else if (value instanceof Map) {
            out.tag(Wire.MAP).putInt(((Map<?, ?>) value).size());
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                out.write(String.valueOf(entry.getKey()));
                write(out, entry.getValue());
            }
        } else if (value instanceof DateTime) {
            DateTime time = (DateTime) value;
            out.tag(Wire.DATE_TIME).putLong(time.getMillis()).putInt(time.getZone().getOffset(time) / 1000).putInt(0);
            byte[] id = time.getZone().getID().getBytes(StandardCharsets.UTF_8);
            out.sized(id, id.length);
        } else {
            throw new Site.Problem("it returned a " + value.getClass().getName() + ", which Pig has no type for");
        }
    }

    static Schema schema(Object fields) throws FrontendException {
        if (fields == null) {
            return null;
        }
        Schema schema = new Schema();
        for (List<Object> field : Site.<List<Object>>list(fields)) {
            String name = (String) field.get(0);
            schema.add(new FieldSchema(name.isEmpty() ? null : name, schema(field.get(2)), ((Integer) field.get(1)).byteValue()));
        }
        return schema;
    }

    static List<Object> fields(Schema schema) {
        if (schema == null) {
            return null;
        }
        List<Object> fields = new ArrayList<>();
        for (FieldSchema field : schema.getFields()) {
            fields.add(field(field.alias, field.type, field.schema));
        }
        return fields;
    }

    /** Like LogicalFieldSchema.normalize, this puts a tuple around a bag's fields if they have none. */
    static List<Object> field(String name, byte type, Schema members) {
        List<Object> fields = fields(members);
        if (type == DataType.BAG && members != null && (members.size() != 1 || members.getFields().get(0).type != DataType.TUPLE)) {
            fields = Arrays.<Object>asList(field(null, DataType.TUPLE, members));
        }
        return Arrays.asList(name == null ? "" : name, (int) type, fields);
    }
}
