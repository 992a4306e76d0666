import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;

/** Prints what is owed by the members who joined in the year args[0] or later. */
public class Report {
  private static final String QUERY = "SELECT boat, count(*) AS members, sum(owes) AS owed FROM sengi_dues WHERE joined >= ? GROUP BY boat ORDER BY boat";
  private static final String LINE = "%-14s %7s %6s%n";

  public static void main(String[] args) throws Exception {
    Class.forName("org.apache.hive.jdbc.HiveDriver");
    try (Connection hive = DriverManager.getConnection(System.getenv("HIVE_URL"));
        PreparedStatement query = hive.prepareStatement(QUERY)) {
      query.setInt(1, Integer.parseInt(args[0]));
      ResultSet rows = query.executeQuery();
      System.out.printf(LINE, "Boat", "Members", "Owed");
      while (rows.next()) {
        System.out.printf(LINE, rows.getString("boat"), rows.getLong("members"), rows.getLong("owed"));
      }
    }
  }
}
