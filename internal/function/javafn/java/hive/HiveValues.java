package sengi.udf;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Timestamp;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.common.type.HiveChar;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.common.type.HiveIntervalDayTime;
import org.apache.hadoop.hive.common.type.HiveIntervalYearMonth;
import org.apache.hadoop.hive.common.type.HiveVarchar;
import org.apache.hadoop.hive.serde2.io.*;
import org.apache.hadoop.hive.serde2.objectinspector.*;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.*;
import org.apache.hadoop.hive.serde2.typeinfo.*;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/** Hive's values on the wire. Those that are read suit the standard writable inspector of their type. */
final class HiveValues {
    static Object read(Wire in, TypeInfo type) {
        if (in.data.get() == Wire.NULL) {
            return null;
        }
        if (type instanceof PrimitiveTypeInfo) {
            return primitive(in, (PrimitiveTypeInfo) type);
        }
        int count = in.data.getInt();
        if (type instanceof MapTypeInfo) {
            Map<Object, Object> map = new LinkedHashMap<>();
            for (int i = 0; i < count; i++) {
                map.put(read(in, ((MapTypeInfo) type).getMapKeyTypeInfo()), read(in, ((MapTypeInfo) type).getMapValueTypeInfo()));
            }
            return map;
        }
        if (type instanceof UnionTypeInfo) {
            byte tag = ((ByteWritable) read(in, TypeInfoFactory.byteTypeInfo)).get();
            List<Object> alternatives = new ArrayList<>();
            for (TypeInfo alternative : ((UnionTypeInfo) type).getAllUnionObjectTypeInfos()) {
                alternatives.add(read(in, alternative));
            }
            return new StandardUnionObjectInspector.StandardUnion(tag, alternatives.get(tag));
        }
        List<Object> members = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            members.add(read(in, type instanceof ListTypeInfo ? ((ListTypeInfo) type).getListElementTypeInfo() : ((StructTypeInfo) type).getAllStructFieldTypeInfos().get(i)));
        }
        return members;
    }

    private static Object primitive(Wire in, PrimitiveTypeInfo type) {
        switch (type.getPrimitiveCategory()) {
            case BOOLEAN: return new BooleanWritable(in.data.get() != 0);
            case BYTE: return new ByteWritable(in.data.get());
            case SHORT: return new ShortWritable(in.data.getShort());
            case INT: return new IntWritable(in.data.getInt());
            case LONG: return new LongWritable(in.data.getLong());
            case FLOAT: return new FloatWritable(in.data.getFloat());
            case DOUBLE: return new DoubleWritable(in.data.getDouble());
            case BINARY: return new BytesWritable(in.bytes());
            case STRING: return text(in);
            case CHAR: return new HiveCharWritable(new HiveChar(in.string(), ((CharTypeInfo) type).getLength()));
            case VARCHAR: return new HiveVarcharWritable(new HiveVarchar(in.string(), ((VarcharTypeInfo) type).getLength()));
            case DATE: return new DateWritable(in.data.getInt());
            case DECIMAL:
                BigInteger low = new BigInteger(Long.toUnsignedString(in.data.getLong()));
                BigInteger unscaled = BigInteger.valueOf(in.data.getLong()).shiftLeft(64).add(low);
                return new HiveDecimalWritable(HiveDecimal.create(new BigDecimal(unscaled, ((DecimalTypeInfo) type).scale())));
            case TIMESTAMP: return new TimestampWritable(Timestamp.valueOf(LocalDateTime.ofEpochSecond(in.data.getLong(), (int) in.data.getLong(), ZoneOffset.UTC)));
            case INTERVAL_YEAR_MONTH: return new HiveIntervalYearMonthWritable(new HiveIntervalYearMonth(in.data.getInt()));
            case INTERVAL_DAY_TIME: return new HiveIntervalDayTimeWritable(new HiveIntervalDayTime(in.data.getLong(), (int) in.data.getLong()));
            default: throw new Site.Problem("Java cannot take a " + type);
        }
    }

    static Text text(Wire in) {
        int size = in.data.getInt();
        Text text = new Text();
        text.set(in.data.array(), in.skip(size), size);
        return text;
    }

    static void write(Wire out, Object value, ObjectInspector inspector) {
        if (value == null) {
            out.write(null);
        } else if (inspector instanceof PrimitiveObjectInspector) {
            primitive(out, value, (PrimitiveObjectInspector) inspector);
        } else if (inspector instanceof ListObjectInspector) {
            ListObjectInspector lists = (ListObjectInspector) inspector;
            List<?> list = lists.getList(value);
            if (begin(out, Wire.LIST, list == null ? -1 : list.size())) {
                for (Object element : list) {
                    write(out, element, lists.getListElementObjectInspector());
                }
            }
        } else if (inspector instanceof MapObjectInspector) {
            MapObjectInspector maps = (MapObjectInspector) inspector;
            Map<?, ?> map = maps.getMap(value);
            if (begin(out, Wire.MAP, map == null ? -1 : map.size())) {
                for (Map.Entry<?, ?> entry : map.entrySet()) {
                    write(out, entry.getKey(), maps.getMapKeyObjectInspector());
                    write(out, entry.getValue(), maps.getMapValueObjectInspector());
                }
            }
        } else if (inspector instanceof StructObjectInspector) {
            StructObjectInspector structs = (StructObjectInspector) inspector;
            begin(out, Wire.STRUCT, structs.getAllStructFieldRefs().size());
            for (StructField field : structs.getAllStructFieldRefs()) {
                write(out, structs.getStructFieldData(value, field), field.getFieldObjectInspector());
            }
        } else {
            UnionObjectInspector unions = (UnionObjectInspector) inspector;
            List<ObjectInspector> alternatives = unions.getObjectInspectors();
            begin(out, Wire.STRUCT, 1 + alternatives.size());
            out.tag(Wire.INT8).put(unions.getTag(value));
            for (int i = 0; i < alternatives.size(); i++) {
                write(out, i == unions.getTag(value) ? unions.getField(value) : null, alternatives.get(i));
            }
        }
    }

    private static boolean begin(Wire out, byte tag, int count) {
        if (count < 0) {
            out.write(null);
        } else {
            out.tag(tag).putInt(count);
        }
        return count >= 0;
    }

    private static void primitive(Wire out, Object value, PrimitiveObjectInspector inspector) {
        if (inspector instanceof StringObjectInspector) {
            // Like LazySimpleSerDe, this asks for a Text, which an inspector of Java's strings makes of any object.
            Text text = ((StringObjectInspector) inspector).getPrimitiveWritableObject(value);
            out.bytes(Wire.STRING, text.getBytes(), text.getLength());
            return;
        }
        Object plain = inspector instanceof VoidObjectInspector ? null : inspector.getPrimitiveJavaObject(value);
        if (plain instanceof HiveDecimal) {
            plain = HiveDecimal.enforcePrecisionScale((HiveDecimal) plain, inspector.precision(), inspector.scale());
        }
        if (plain == null) {
            out.write(null);
            return;
        }
        switch (inspector.getPrimitiveCategory()) {
            case BYTE: out.tag(Wire.INT8).put((Byte) plain); break;
            case SHORT: out.tag(Wire.INT16).putShort((Short) plain); break;
            case BINARY: out.bytes(Wire.BYTES, (byte[]) plain, ((byte[]) plain).length); break;
            case CHAR: out.write(((HiveChar) plain).getStrippedValue()); break;
            case VARCHAR: out.write(((HiveVarchar) plain).getValue()); break;
            case DATE: out.tag(Wire.DATE).putInt(((DateObjectInspector) inspector).getPrimitiveWritableObject(value).getDays()); break;
            case DECIMAL:
                BigInteger unscaled = ((HiveDecimal) plain).bigDecimalValue().setScale(inspector.scale()).unscaledValue();
                out.tag(Wire.DECIMAL).putLong(unscaled.longValue()).putLong(unscaled.shiftRight(64).longValue());
                break;
            case TIMESTAMP:
                LocalDateTime wall = ((Timestamp) plain).toLocalDateTime();
                out.tag(Wire.TIMESTAMP).putLong(wall.toEpochSecond(ZoneOffset.UTC)).putLong(wall.getNano());
                break;
            case INTERVAL_YEAR_MONTH: out.write(((HiveIntervalYearMonth) plain).getTotalMonths()); break;
            case INTERVAL_DAY_TIME:
                HiveIntervalDayTime length = (HiveIntervalDayTime) plain;
                int borrowed = length.getNanos() < 0 ? 1 : 0;
                out.tag(Wire.TIMESTAMP).putLong(length.getTotalSeconds() - borrowed).putLong(length.getNanos() + borrowed * 1_000_000_000L);
                break;
            default: out.write(plain);
        }
    }
}
