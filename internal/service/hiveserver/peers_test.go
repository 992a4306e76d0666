//go:build peers

package hiveserver

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/format/peertest"
)

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	var complaints strings.Builder
	command.Stderr = &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%v\n%s%s", err, printed, &complaints)
	}
	return string(printed)
}

func java(t *testing.T, classPath []string, args ...string) string {
	t.Helper()
	options := []string{
		"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dfile.encoding=UTF-8", "-Djava.awt.headless=true", "-cp", strings.Join(classPath, string(os.PathListSeparator)),
	}
	return output(t, exec.CommandContext(t.Context(), "java", append(options, args...)...))
}

func TestApachesJDBCDrivers(t *testing.T) {
	certificate, variables := certified(t)
	trusted := filepath.Join(t.TempDir(), "trusted.jks")
	output(t, exec.CommandContext(t.Context(), "keytool", "-importcert", "-noprompt", "-storetype", "JKS", "-file", certificate, "-keystore", trusted, "-storepass", "changeit"))
	plain := start(t)
	check(t, os.MkdirAll(filepath.Join(string(plain.home), "other", "sengi-system"), 0o700))
	check(t, os.WriteFile(filepath.Join(string(plain.home), "other", "sengi-system", "secret"), []byte(plain.Secret), 0o600))
	secure := start(t, append(variables, "SENGI_HOME="+filepath.Join(string(plain.home), "other"))...)
	const http = "/default;transportMode=http;httpPath=cliservice"
	trust := ";sslTrustStore=" + trusted + ";trustStorePassword=changeit"
	urls := []string{plain.URL(), plain.URL() + ";auth=noSasl", "jdbc:hive2://" + plain.HTTP.String() + http, secure.URL() + trust, "jdbc:hive2://" + secure.HTTP.String() + http + ";ssl=true" + trust}
	for _, driver := range []string{"HIVE_2_DRIVER", "HIVE_DRIVER"} {
		classPath := []string{peertest.Setting(t, driver)}
		t.Run(filepath.Base(classPath[0]), func(t *testing.T) {
			if got := java(t, classPath, append([]string{"testdata/Driver.java", plain.Secret}, urls...)...); strings.Count(got, "passed\n") != len(urls) {
				t.Error(got)
			}
		})
	}
}

func TestPyHiveAndImpyla(t *testing.T) {
	f := start(t)
	python := exec.CommandContext(t.Context(), "python3", "testdata/clients.py", fmt.Sprint(f.Binary.Port()), fmt.Sprint(f.HTTP.Port()), f.Secret)
	python.Env = []string{"PATH=" + os.Getenv("PATH"), "PYTHONPATH=" + peertest.Setting(t, "HIVE_CLIENTS")}
	if got := output(t, python); got != "passed\n" {
		t.Error(got)
	}
}

func TestJasperReportsFillsAPDF(t *testing.T) {
	f := start(t)
	check(t, os.WriteFile(filepath.Join(f.dir, "export.csv"), []byte("2,Second,555-0102\n3,Third,\n1,First,555-0101\n11,Eleventh,555-0111\n"), 0o666))
	f.connectOwner().run("dfs -put export.csv export.csv", "create table person (person_id int, name string, mobile_phone string) row format delimited fields terminated by ','",
		"load data inpath 'export.csv' overwrite into table person")
	classPath := []string{filepath.Join(peertest.Setting(t, "JASPER_PEER"), "*"), peertest.Setting(t, "HIVE_DRIVER")}
	got := java(t, classPath, "testdata/Report.java", f.URLWithSecret(), filepath.Join(f.dir, "people.pdf"))
	if strings.Join(strings.Fields(got), "") != "1First555-01012Second555-0102" {
		t.Errorf("the PDF says:\n%s", got)
	}
}
