import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/** Makes a table, fills it from a file, reads and changes it, and drops it. */
public class Register {
  static final TableName NAME = TableName.valueOf("sengi_lighthouses_java");
  static final byte[] TOWER = Bytes.toBytes("tower"), LAMP = Bytes.toBytes("lamp");
  static final byte[] METRES = Bytes.toBytes("metres"), COLOUR = Bytes.toBytes("colour"), MILES = Bytes.toBytes("miles");

  public static void main(String[] args) throws IOException {
    try (Connection hbase = ConnectionFactory.createConnection(HBaseConfiguration.create()); Admin admin = hbase.getAdmin()) {
      drop(admin);
      admin.createTable(TableDescriptorBuilder.newBuilder(NAME)
          .setColumnFamily(ColumnFamilyDescriptorBuilder.of(TOWER)).setColumnFamily(ColumnFamilyDescriptorBuilder.of(LAMP)).build());
      try (Table table = hbase.getTable(NAME)) {
        load(table, args[0]);
        visit(table);
      }
      drop(admin);
    }
  }

  static void drop(Admin admin) throws IOException {
    if (admin.tableExists(NAME)) {
      if (admin.isTableEnabled(NAME)) {
        admin.disableTable(NAME);
      }
      admin.deleteTable(NAME);
    }
  }

  static void load(Table table, String file) throws IOException {
    List<Put> rows = new ArrayList<>();
    for (String line : Files.readAllLines(Paths.get(file))) {
      byte[][] fields = Bytes.toByteArrays(line.split("\t"));
      rows.add(new Put(fields[0]).addColumn(TOWER, METRES, fields[1]).addColumn(LAMP, COLOUR, fields[2]).addColumn(LAMP, MILES, fields[3]));
    }
    table.put(rows);
  }

  static void visit(Table table) throws IOException {
    byte[] first = Bytes.toBytes("north-01");
    print(table.get(new Get(first)));
    table.put(new Put(first).addColumn(LAMP, MILES, Bytes.toBytes("30")));
    print(table.get(new Get(first)));

    table.delete(new Delete(Bytes.toBytes("west-03")));
    try (ResultScanner west = table.getScanner(new Scan().withStartRow(Bytes.toBytes("west-")))) {
      west.forEach(Register::print);
    }
  }

  static void print(Result row) {
    System.out.printf("%s: %s metres, %s, %s miles%n", Bytes.toString(row.getRow()),
        Bytes.toString(row.getValue(TOWER, METRES)), Bytes.toString(row.getValue(LAMP, COLOUR)), Bytes.toString(row.getValue(LAMP, MILES)));
  }
}
