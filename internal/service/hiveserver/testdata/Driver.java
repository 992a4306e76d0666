import java.math.BigDecimal;
import java.sql.*;
import java.util.*;

/** Uses a server through whichever of Hive's JDBC drivers is on the class path. It takes the password, and then URLs. */
public class Driver {
  static void same(Object want, Object got) {
    if (!Objects.deepEquals(want, got)) throw new AssertionError("got " + got + ", want " + want);
  }

  /** Joins some columns of all rows. */
  static String rows(ResultSet rows, String... columns) throws SQLException {
    StringJoiner all = new StringJoiner("; ");
    while (rows.next()) {
      StringJoiner row = new StringJoiner(" ");
      for (String column : columns) row.add(String.valueOf(rows.getObject(column)));
      all.add(row.toString());
    }
    return all.toString();
  }

  interface Work { void run() throws Exception; }

  static SQLException failure(Work work) throws Exception {
    try {
      work.run();
    } catch (SQLException failure) {
      return failure;
    }
    throw new AssertionError("it did not fail");
  }

  static void values(Statement statement) throws Exception {
    statement.execute("create table kinds (a boolean, b tinyint, c smallint, d int comment 'four bytes', e bigint, f float, g double, h string, i decimal(7,2),"
        + " j date, k timestamp, l binary, m varchar(5), n char(3), o array<int>, p map<string,int>, q struct<x:int>) comment 'every type'");
    same(false, statement.execute("insert into kinds select true, -1, -2, -3, -4, 0.1, 2.5, 'é', 12.5, '2020-02-29', '2020-01-02 03:04:05', binary('hi'),"
        + " 'v', 'c', array(1), map('k', 2), named_struct('x', 3)"));
    statement.execute("insert into kinds (d) values (null)");
    ResultSet rows = statement.executeQuery("select * from kinds order by a desc");
    Object[] want = {true, (byte) -1, (short) -2, -3, -4L, 0.1, 2.5, "é", new BigDecimal("12.50"), java.sql.Date.valueOf("2020-02-29"),
        Timestamp.valueOf("2020-01-02 03:04:05"), "hi".getBytes(), "v", "c  ", "[1]", "{\"k\":2}", "{\"x\":3}"};
    int[] types = {Types.BOOLEAN, Types.TINYINT, Types.SMALLINT, Types.INTEGER, Types.BIGINT, Types.FLOAT, Types.DOUBLE, Types.VARCHAR, Types.DECIMAL, Types.DATE,
        Types.TIMESTAMP, Types.BINARY, Types.VARCHAR, Types.CHAR, Types.ARRAY, Types.JAVA_OBJECT, Types.STRUCT};
    ResultSetMetaData shape = rows.getMetaData();
    same(true, rows.next());
    for (int i = 0; i < want.length; i++) {
      same(want[i], rows.getObject(i + 1));
      same(types[i], shape.getColumnType(i + 1));
    }
    same("kinds.i 7 2 5", shape.getColumnName(9) + " " + shape.getPrecision(9) + " " + shape.getScale(9) + " " + shape.getPrecision(13));
    same(true, rows.next());
    for (int i = 0; i < want.length; i++) same(null, rows.getObject(i + 1));
    same(false, rows.next());
  }

  static void metadata(Connection connection, Statement statement, String database) throws Exception {
    statement.execute("create table parent (id int, primary key (id) disable novalidate)");
    statement.execute("create table child (up int, constraint link foreign key (up) references parent (id) disable novalidate) partitioned by (day string)");
    statement.execute("create view kin_view as select d from kinds");
    DatabaseMetaData about = connection.getMetaData();
    same("Apache Hive 2.3.9", about.getDatabaseProductName() + " " + about.getDatabaseProductVersion());
    same("", rows(about.getCatalogs(), "TABLE_CAT"));
    same(database, rows(about.getSchemas(null, database), "TABLE_SCHEM"));
    same("TABLE; VIEW; MATERIALIZED_VIEW", rows(about.getTableTypes(), "TABLE_TYPE"));
    same("kin_view VIEW null; kinds TABLE every type", rows(about.getTables(null, database, "kin%", null), "TABLE_NAME", "TABLE_TYPE", "REMARKS"));
    same("kin_view", rows(about.getTables(null, database, "kin\\_%", null), "TABLE_NAME"));
    same("kin_view", rows(about.getTables(null, database, null, new String[] {"VIEW"}), "TABLE_NAME"));
    same("up 4 INT 1; day 12 STRING 2", rows(about.getColumns(null, database, "child", "%"), "COLUMN_NAME", "DATA_TYPE", "TYPE_NAME", "ORDINAL_POSITION"));
    same("7 2", rows(about.getColumns(null, database, "kinds", "i"), "COLUMN_SIZE", "DECIMAL_DIGITS"));
    same("id 1", rows(about.getPrimaryKeys(null, database, "parent"), "COLUMN_NAME", "KEQ_SEQ"));
    same("id up link", rows(about.getCrossReference(null, database, "parent", null, database, "child"), "PKCOLUMN_NAME", "FKCOLUMN_NAME", "FK_NAME"));
    same("explode 2", rows(about.getFunctions(null, null, "explo%"), "FUNCTION_NAME", "FUNCTION_TYPE"));
    same(true, rows(about.getTypeInfo(), "TYPE_NAME", "DATA_TYPE", "PRECISION").startsWith("VOID 0 null; BOOLEAN 16 null; TINYINT -6 3"));
    same(database, connection.getSchema());
    same(true, connection.isValid(5));
  }

  static void statements(Connection connection, Statement statement) throws Exception {
    PreparedStatement prepared = connection.prepareStatement("select ? + 1 as n, ? as s, '${hivevar:v}' as v");
    prepared.setInt(1, 41);
    prepared.setString(2, "it's");
    same("42 it's given", rows(prepared.executeQuery(), "n", "s", "v"));

    Statement scrolling = connection.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY);
    ResultSet rows = scrolling.executeQuery("select posexplode(split(space(24999), ' '))");
    for (int pass = 0; pass < 2; pass++, rows.beforeFirst()) {
      int count = 0;
      while (rows.next()) same(count++, rows.getInt(1));
      same(25000, count);
    }
    List<?> log = (List<?>) scrolling.getClass().getMethod("getQueryLog").invoke(scrolling);
    same(true, log.get(0).toString().contains("Executing command"));

    SQLException missing = failure(() -> statement.execute("select * from nothing"));
    same("42S02 10001", missing.getSQLState() + " " + missing.getErrorCode());
    String endless = "select transform(d) using 'sleep 600' from kinds";
    statement.setQueryTimeout(1);
    same(SQLTimeoutException.class, failure(() -> statement.execute(endless)).getClass());
    statement.setQueryTimeout(0);
    Timer canceller = new Timer(true);
    canceller.schedule(new TimerTask() {
      public void run() {
        try {
          statement.cancel();
        } catch (SQLException notYet) {
          // The next try will do it.
        }
      }
    }, 200, 200);
    same("01000", failure(() -> statement.execute(endless)).getSQLState());
    canceller.cancel();
  }

  public static void main(String[] args) throws Exception {
    Class.forName("org.apache.hive.jdbc.HiveDriver");
    for (int i = 1; i < args.length; i++) {
      String url = args[i], database = "d" + UUID.randomUUID().toString().substring(0, 8);
      failure(() -> DriverManager.getConnection(url, "anyone", "wrong"));
      try (Connection connection = DriverManager.getConnection(url + "#v=given", "anyone", args[0])) {
        Statement statement = connection.createStatement();
        statement.execute("create database " + database);
        connection.setSchema(database);
        values(statement);
        metadata(connection, statement, database);
        if (i == 1) statements(connection, statement);
      }
      System.out.println("passed");
    }
  }
}
