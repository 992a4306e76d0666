package sengi.udf;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** One message, which is either being read or being written. wire.go describes the format. */
final class Wire {
    static final byte NULL = 0, BOOL = 1, INT8 = 2, INT16 = 3, INT32 = 4, INT64 = 5, FLOAT32 = 6, FLOAT64 = 7, DECIMAL = 8,
        BIG_DECIMAL = 9, DATE = 10, TIMESTAMP = 11, DATE_TIME = 12, BYTES = 14, STRING = 15, LIST = 16, STRUCT = 17, MAP = 18, BIG_INTEGER = 19;

    ByteBuffer data;

    Wire(byte[] bytes) {
        data = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Skips a run of bytes, and gives its place in data's array. */
    int skip(int size) {
        int start = data.position();
        data.position(start + size);
        return start;
    }

    byte[] bytes() {
        byte[] bytes = new byte[data.getInt()];
        data.get(bytes);
        return bytes;
    }

    String string() {
        int size = data.getInt();
        return new String(data.array(), skip(size), size, StandardCharsets.UTF_8);
    }

    BigDecimal bigDecimal() {
        byte[] packed = bytes();
        if (packed.length < 5) {
            return BigDecimal.ZERO;
        }
        return new BigDecimal(new BigInteger(packed[4], Arrays.copyOfRange(packed, 5, packed.length)), new Wire(packed).data.getInt());
    }

    Object read() {
        return read(data.get());
    }

    /** Reads the values that have one meaning in plain Java. A struct is a list. */
    Object read(byte tag) {
        switch (tag) {
            case NULL: return null;
            case BOOL: return data.get() != 0;
            case INT32: return data.getInt();
            case INT64: return data.getLong();
            case FLOAT32: return data.getFloat();
            case FLOAT64: return data.getDouble();
            case BIG_DECIMAL: return bigDecimal();
            case BIG_INTEGER: return bigDecimal().toBigInteger();
            case BYTES: return bytes();
            case STRING: return string();
            case LIST:
            case STRUCT:
                List<Object> list = new ArrayList<>();
                for (int left = data.getInt(); left > 0; left--) {
                    list.add(read());
                }
                return list;
            case MAP:
                Map<Object, Object> map = new LinkedHashMap<>();
                for (int left = data.getInt(); left > 0; left--) {
                    map.put(read(), read());
                }
                return map;
            default: throw new Site.Problem("Java cannot take a value of kind " + tag);
        }
    }

    /** Makes room for so many bytes. */
    ByteBuffer room(int size) {
        if (data.remaining() < size) {
            long needed = (long) data.position() + size, most = Integer.MAX_VALUE - 16;
            if (needed > most) {
                throw new Site.Problem("the results of one batch come to more than 2 GiB");
            }
            int position = data.position();
            data = new Wire(Arrays.copyOf(data.array(), (int) Math.min(2 * needed, most))).data;
            data.position(position);
        }
        return data;
    }

    /** Starts a value, and leaves room for its cell or its count. */
    ByteBuffer tag(byte tag) {
        return room(17).put(tag);
    }

    void sized(byte[] bytes, int size) {
        room(4 + size).putInt(size).put(bytes, 0, size);
    }

    void bytes(byte tag, byte[] bytes, int size) {
        tag(tag);
        sized(bytes, size);
    }

    /** Writes the values that read gives. */
    void write(Object value) {
        if (value == null) {
            tag(NULL);
        } else if (value instanceof String) {
            byte[] bytes = ((String) value).getBytes(StandardCharsets.UTF_8);
            bytes(STRING, bytes, bytes.length);
        } else if (value instanceof Integer) {
            tag(INT32).putInt((Integer) value);
        } else if (value instanceof Long) {
            tag(INT64).putLong((Long) value);
        } else if (value instanceof Double) {
            tag(FLOAT64).putDouble((Double) value);
        } else if (value instanceof Float) {
            tag(FLOAT32).putFloat((Float) value);
        } else if (value instanceof Boolean) {
            tag(BOOL).put((byte) ((Boolean) value ? 1 : 0));
        } else if (value instanceof BigInteger) {
            write(new BigDecimal((BigInteger) value));
        } else if (value instanceof BigDecimal) {
            BigDecimal number = (BigDecimal) value;
            byte[] magnitude = number.unscaledValue().abs().toByteArray();
            int zero = magnitude[0] == 0 ? 1 : 0, size = magnitude.length - zero;
            tag(BIG_DECIMAL).putInt(5 + size).putInt(number.scale()).put((byte) number.signum());
            room(size).put(magnitude, zero, size);
        } else if (value instanceof List) {
            tag(LIST).putInt(((List<?>) value).size());
            for (Object element : (List<?>) value) {
                write(element);
            }
        } else {
            throw new Site.Problem("it returned a " + value.getClass().getName() + ", which a script has no type for");
        }
    }
}
