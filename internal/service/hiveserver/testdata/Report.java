import java.sql.*;
import java.util.*;
import net.sf.jasperreports.engine.*;
import net.sf.jasperreports.engine.design.*;

/** Fills a report of the people who have a mobile phone, from a URL, and prints the text of the PDF that it writes. */
public class Report {
  public static void main(String[] args) throws Exception {
    JasperDesign design = new JasperDesign();
    design.setName("people");
    JRDesignQuery query = new JRDesignQuery();
    query.setText("select person_id, name, mobile_phone from person where mobile_phone <> '' and person_id <= 10 order by person_id");
    design.setQuery(query);
    JRDesignBand band = new JRDesignBand();
    band.setHeight(20);
    for (String name : List.of("person_id", "name", "mobile_phone")) {
      JRDesignField field = new JRDesignField();
      field.setName(name);
      field.setValueClass(name.equals("person_id") ? Integer.class : String.class);
      design.addField(field);
      JRDesignTextField cell = new JRDesignTextField();
      cell.setExpression(new JRDesignExpression("$F{" + name + "}"));
      cell.setX(150 * band.getChildren().size());
      cell.setWidth(150);
      cell.setHeight(20);
      band.addElement(cell);
    }
    ((JRDesignSection) design.getDetailSection()).addBand(band);
    Class.forName("org.apache.hive.jdbc.HiveDriver");
    try (Connection connection = DriverManager.getConnection(args[0])) {
      JasperExportManager.exportReportToPdfFile(JasperFillManager.fillReport(JasperCompileManager.compileReport(design), new HashMap<>(), connection), args[1]);
    }
    System.out.println(new com.lowagie.text.pdf.parser.PdfTextExtractor(new com.lowagie.text.pdf.PdfReader(args[1])).getTextFromPage(1));
  }
}
