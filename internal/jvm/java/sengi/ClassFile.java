package sengi;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Reads and edits a class file (JVM specification, chapter 4). No instruction changes its length, so jumps, handlers and stack maps stay right:
 * new constants and methods are only appended.
 */
final class ClassFile {
  private static final int UTF8 = 1, LONG = 5, DOUBLE = 6, CLASS = 7, METHOD = 10, INTERFACE_METHOD = 11, NAME_AND_TYPE = 12;
  /** The size of each kind of constant, after its tag. */
  private static final int[] CONSTANT_SIZES = {0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};
  private static final int IINC = 132, TABLESWITCH = 170, LOOKUPSWITCH = 171, GETSTATIC = 178, PUTSTATIC = 179, PUTFIELD = 181,
      INVOKEVIRTUAL = 182, INVOKESTATIC = 184, INVOKEINTERFACE = 185, NEW = 187, WIDE = 196, ILOAD = 21, IRETURN = 172;
  /** The length of each instruction, sixteen opcodes to a word. */
  private static final String LENGTHS = ("1111111111111111 2323322222111111 1111111111111111 1111112222211111 1111111111111111 1111111111111111 "
      + "1111111111111111 1111111111111111 1111311111111111 1111111113333333 3333333332001111 1133333335532311 3311043355").replace(" ", "");
  private static final int PRIVATE_STATIC_SYNTHETIC = 0x100a;

  private final ByteBuffer data;
  /** Where each constant starts, or 0. */
  private final int[] constants;
  private final int poolEnd;
  private final ByteArrayOutputStream newConstants = new ByteArrayOutputStream(), newMethods = new ByteArrayOutputStream();
  private int constantCount, newMethodCount;
  /** Where the count of methods is, where the methods end, and where each instruction starts. */
  private int methodsStart, methodsEnd;
  private List<Integer> instructions;
  /** The name of each method, by where its code starts. */
  private final TreeMap<Integer, String> methodNames = new TreeMap<>();

  ClassFile(byte[] bytes) {
    data = ByteBuffer.wrap(bytes.clone());
    constants = new int[constantCount = u2(8)];
    int at = 10;
    for (int i = 1; i < constants.length; i++) {
      int tag = data.get(constants[i] = at);
      at += 1 + CONSTANT_SIZES[tag] + (tag == UTF8 ? u2(at + 1) : 0);
      if (tag == LONG || tag == DOUBLE) {
        i++;
      }
    }
    poolEnd = at;
  }

  private int u2(int at) { return data.getChar(at); }
  private int opcode(int at) { return data.get(at) & 0xff; }
  private String text(int index) { return new String(data.array(), constants[index] + 3, u2(constants[index] + 1), StandardCharsets.ISO_8859_1); }
  private String className(int index) { return text(u2(constants[index] + 1)); }

  String ownerOf(int method) { return className(u2(constants[method] + 1)); }
  String nameOf(int method) { return text(u2(constants[u2(constants[method] + 3)] + 1)); }
  String typeOf(int method) { return text(u2(constants[u2(constants[method] + 3)] + 3)); }

  /** Lists the constants that name a method of a class, and not of an interface. */
  List<Integer> methodReferences() {
    List<Integer> found = new ArrayList<>();
    for (int i = 1; i < constants.length; i++) {
      if (constants[i] != 0 && data.get(constants[i]) == METHOD) {
        found.add(i);
      }
    }
    return found;
  }

  void setName(int method, String name) throws IOException {
    data.putChar(constants[method] + 3, (char) add(NAME_AND_TYPE, addText(name), addText(typeOf(method))));
  }

  /** Lists the instructions that name a field or a method. */
  List<Use> uses() {
    List<Use> uses = new ArrayList<>();
    int end = 0;
    for (int at : instructions()) {
      int opcode = opcode(at);
      if (opcode >= GETSTATIC && opcode <= INVOKEINTERFACE) {
        int member = u2(at + 1);
        uses.add(new Use(methodNames.floorEntry(at).getValue(), ownerOf(member).replace('/', '.'), nameOf(member), typeOf(member),
            opcode == PUTSTATIC || opcode == PUTFIELD, at == end ? uses.get(uses.size() - 1) : null));
        end = at + LENGTHS.charAt(opcode) - '0';
      }
    }
    return uses;
  }

  private int addText(String text) throws IOException {
    DataOutputStream out = new DataOutputStream(newConstants);
    out.write(UTF8);
    out.writeShort(text.length());
    out.writeBytes(text);
    return constantCount++;
  }

  private int add(int tag, int... parts) throws IOException {
    newConstants.write(tag);
    writeShorts(newConstants, parts);
    return constantCount++;
  }

  private static void writeShorts(ByteArrayOutputStream to, int... values) {
    for (int value : values) {
      to.write(value >> 8);
      to.write(value);
    }
  }

  void setOwner(int method, String owner) throws IOException {
    data.putChar(constants[method] + 1, (char) add(CLASS, addText(owner)));
  }

  /** Replaces classes where they are instantiated or extended. */
  void replaceClasses(Map<String, String> successors) throws IOException {
    List<Integer> places = new ArrayList<>();
    places.add(poolEnd + 4);
    for (int at : instructions()) {
      if (opcode(at) == NEW) {
        places.add(at + 1);
      }
    }
    for (int at : places) {
      String successor = successors.get(className(u2(at)));
      if (successor != null) {
        data.putChar(at, (char) add(CLASS, addText(successor)));
      }
    }
  }

  /** Sends the virtual calls of a method to a new static one, which calls it with another type, or as an interface's. */
  void forward(int method, boolean isInterface, String newType) throws IOException {
    int target = add(isInterface ? INTERFACE_METHOD : METHOD, u2(constants[method] + 1), add(NAME_AND_TYPE, addText(nameOf(method)), addText(newType)));
    String type = "(L" + ownerOf(method) + ";" + typeOf(method).substring(1);
    ByteArrayOutputStream code = new ByteArrayOutputStream();
    int slots = 0, at = 1;
    for (; type.charAt(at) != ')'; at++) {
      char kind = type.charAt(at);
      code.write(ILOAD + opcodeOffset(kind));
      code.write(slots);
      slots += kind == 'J' || kind == 'D' ? 2 : 1;
      while (type.charAt(at) == '[') {
        at++;
      }
      if (type.charAt(at) == 'L') {
        at = type.indexOf(';', at);
      }
    }
    code.write(isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL);
    writeShorts(code, target);
    if (isInterface) {
      writeShorts(code, slots << 8);
    }
    code.write(IRETURN + opcodeOffset(type.charAt(at + 1)));

    int name = addText("sengi$" + newMethodCount++), typeIndex = addText(type);
    // One attribute, Code: its size, stack, locals and length, and after the code no handlers or attributes.
    writeShorts(newMethods, PRIVATE_STATIC_SYNTHETIC, name, typeIndex, 1, addText("Code"), 0, 12 + code.size(), slots + 1, slots, 0, code.size());
    code.writeTo(newMethods);
    writeShorts(newMethods, 0, 0);

    int forwarder = add(METHOD, u2(poolEnd + 2), add(NAME_AND_TYPE, name, typeIndex));
    for (int call : instructions()) {
      if (opcode(call) == INVOKEVIRTUAL && u2(call + 1) == method) {
        data.put(call, (byte) INVOKESTATIC).putChar(call + 1, (char) forwarder);
      }
    }
  }

  /** Loads and returns come in the order int, long, float, double, reference, void. */
  private static int opcodeOffset(char kind) {
    return kind == '[' ? 4 : Math.max(0, "IJFDLV".indexOf(kind));
  }

  private List<Integer> instructions() {
    if (instructions == null) {
      instructions = new ArrayList<>();
      methodsStart = readMembers(poolEnd + 8 + 2 * u2(poolEnd + 6));
      methodsEnd = readMembers(methodsStart);
    }
    return instructions;
  }

  /** Gives the end of the fields or methods that start here. */
  private int readMembers(int start) {
    int at = start + 2;
    for (int members = u2(start); members > 0; members--) {
      String name = text(u2(at + 2));
      at += 8;
      for (int attributes = u2(at - 2); attributes > 0; attributes--) {
        if (text(u2(at)).equals("Code")) {
          methodNames.put(at, name);
          readCode(at + 14, data.getInt(at + 10));
        }
        at += 6 + data.getInt(at + 2);
      }
    }
    return at;
  }

  private void readCode(int start, int length) {
    for (int at = start; at < start + length; ) {
      instructions.add(at);
      int opcode = opcode(at), aligned = start + (at - start + 4 & ~3), next = at + LENGTHS.charAt(opcode) - '0';
      if (opcode == TABLESWITCH) {
        next = aligned + 12 + 4 * (data.getInt(aligned + 8) - data.getInt(aligned + 4) + 1);
      } else if (opcode == LOOKUPSWITCH) {
        next = aligned + 8 + 8 * data.getInt(aligned + 4);
      } else if (opcode == WIDE) {
        next = at + (opcode(at + 1) == IINC ? 6 : 4);
      }
      if (next <= at) {
        throw new IllegalArgumentException("a switch runs backwards");
      }
      at = next;
    }
  }

  byte[] toBytes() throws IOException {
    instructions();
    if (constantCount > 0xffff) {
      throw new IOException("the class has too many constants");
    }
    byte[] bytes = data.putChar(8, (char) constantCount).putChar(methodsStart, (char) (u2(methodsStart) + newMethodCount)).array();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.write(bytes, 0, poolEnd);
    newConstants.writeTo(out);
    out.write(bytes, poolEnd, methodsEnd - poolEnd);
    newMethods.writeTo(out);
    out.write(bytes, methodsEnd, bytes.length - methodsEnd);
    return out.toByteArray();
  }
}
