<!-- JasperReports, for the test that fills a report over JDBC. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>sengi</groupId>
  <artifactId>jasper-peer</artifactId>
  <version>1</version>
  <dependencies>
    <dependency><groupId>net.sf.jasperreports</groupId><artifactId>jasperreports</artifactId><version>7.0.6</version></dependency>
    <dependency><groupId>net.sf.jasperreports</groupId><artifactId>jasperreports-pdf</artifactId><version>7.0.6</version></dependency>
  </dependencies>
</project>
