//go:build peers

package examples

import (
	"os"
	"testing"

	"github.com/sengi-project/sengi/internal/connector/jdbc"
	"github.com/sengi-project/sengi/internal/connector/jdbc/dbtest"
)

func TestWordCountInPython(t *testing.T) {
	c := copyOut(t, "wordcount-python")
	c.same(c.job(), wordCounts(c))
}

func TestOrchardInMariaDB(t *testing.T) {
	c := copyOut(t, "orchard")
	server := dbtest.Start(t, jdbc.MySQL)
	server.SQL(t, "mysql", "CREATE DATABASE farm")
	checkOrchard(c, server.URL("farm"), "--username", server.User, "--password", server.Password)
}

// copyWithJars is copyOut for a job that needs the jars of `sengi java setup`, which $APACHE_JARS names.
func copyWithJars(t *testing.T, name string, env ...string) copied {
	return copyOut(t, name, append(env, "SENGI_JARS="+os.Getenv("APACHE_JARS"), "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")...)
}

func TestWordCountInJava(t *testing.T) {
	c := copyWithJars(t, "wordcount-java")
	c.same(c.job(), wordCounts(c))
}
