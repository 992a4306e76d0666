import java.sql.*;
import java.util.*;

/**
 * Takes a URL and pairs of a count and a query. For each it prints the median seconds of that many runs, after half as many to warm up, and a digest of the rows.
 * With -Drows=true, one more run then prints the rows, and an empty line.
 */
public class Client {
  static String fetch(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setFetchSize(10_000);
      ResultSet rows = statement.executeQuery(query);
      long count = 0, digest = 0;
      for (int columns = rows.getMetaData().getColumnCount(); rows.next(); count++) {
        long row = 0;
        for (int i = 1; i <= columns; i++) row = row * 1_000_003 + Objects.hashCode(rows.getObject(i));
        digest += row * row;
      }
      return count + ":" + digest;
    }
  }

  static void print(Connection connection, String query) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      ResultSet rows = statement.executeQuery(query);
      StringBuilder text = new StringBuilder();
      for (int columns = rows.getMetaData().getColumnCount(); rows.next(); ) {
        for (int i = 1; i <= columns; i++) text.append(Objects.toString(rows.getString(i), "NULL")).append(i < columns ? '\t' : '\n');
      }
      System.out.print(text.append('\n'));
    }
  }

  public static void main(String[] args) throws Exception {
    Class.forName("org.apache.hive.jdbc.HiveDriver");
    try (Connection connection = DriverManager.getConnection(args[0])) {
      for (int i = 1; i < args.length; i += 2) {
        double[] seconds = new double[Integer.parseInt(args[i])];
        String answer = null;
        for (int run = -(seconds.length + 1) / 2; run < seconds.length; run++) {
          long began = System.nanoTime();
          answer = fetch(connection, args[i + 1]);
          if (run >= 0) seconds[run] = (System.nanoTime() - began) / 1e9;
        }
        Arrays.sort(seconds);
        System.out.println(seconds[seconds.length / 2] + " " + answer);
        if (Boolean.getBoolean("rows")) print(connection, args[i + 1]);
      }
    }
  }
}
