//go:build peers

package hdfs_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sengi-project/sengi/internal/storage/hdfs/minicluster"
	"github.com/sengi-project/sengi/internal/storage/storagetest"
)

func TestSuiteWithKerberos(t *testing.T) { storagetest.Run(t, secureCluster(t).subject("hdfs")) }

// roundTrip also sends and gets messages that are longer than one of SASL's.
func (c cluster) roundTrip(owner, scheme string, changes ...string) {
	c.t.Helper()
	f, dir := c.fixture(scheme, changes...)
	content := noise(200_001)
	f.Write(storagetest.Files{"a": content})
	c.expect(dir+"/a", content)
	same(c.t, "sengi", f.Text("a"), content)
	if got := c.shell("-stat", "%u", dir+"/a"); got != owner+"\n" {
		c.t.Errorf("the owner is %s", got)
	}
	if scheme == "hdfs" {
		expectError(c.t, f.MkdirAll(strings.Repeat("long/", 20_000)), "too long")
	}
	f.ExpectTidy()
}

func TestEveryLoginAtEveryProtection(t *testing.T) {
	c := secureCluster(t)
	tokens, noTicket := filepath.Join(t.TempDir(), "tokens"), "KRB5CCNAME="+filepath.Join(t.TempDir(), "absent")
	c.must(c.WriteTokens(tokens))
	for name, login := range map[string][]string{
		"ticket": nil, "keytab": {noTicket, "KRB5KEYTAB=" + c.Keytab}, "token": {noTicket, "HADOOP_TOKEN_FILE_LOCATION=" + tokens},
	} {
		for _, level := range []string{"authentication", "integrity", "privacy"} {
			t.Run(name+"/"+level, func(t *testing.T) {
				secureCluster(t).roundTrip("analyst", "hdfs", append(login, "hadoop.rpc.protection="+level, "dfs.data.transfer.protection="+level)...)
			})
		}
		for _, scheme := range []string{"webhdfs", "swebhdfs"} {
			t.Run(name+"/"+scheme, func(t *testing.T) { secureCluster(t).roundTrip("analyst", scheme, login...) })
		}
	}
}

func TestProxyUser(t *testing.T) {
	for _, scheme := range []string{"hdfs", "swebhdfs"} {
		secureCluster(t).roundTrip("report", scheme, "HADOOP_PROXY_USER=report")
	}
}

func TestUnfinishedFileWithKerberos(t *testing.T) { testUnfinishedFile(t, secureCluster(t)) }

func TestLoginsThatFail(t *testing.T) {
	secure, plain := secureCluster(t), plainCluster(t)
	absent := filepath.Join(t.TempDir(), "absent")
	untrusting := secure.subject("swebhdfs")
	secure.must(os.Remove(filepath.Join(untrusting.Env["SENGI_HADOOP_CONF"], "ssl-client.xml")))
	for _, each := range []struct {
		subject storagetest.Subject
		want    string
	}{
		{secure.subject("hdfs", "KRB5CCNAME="+absent), "there is no ticket"},
		{secure.subject("webhdfs", "KRB5CCNAME="+absent), "there is no ticket"},
		{secure.subject("hdfs", "SENGI_HADOOP_CONF="), "the cluster needs Kerberos"},
		{secure.subject("webhdfs", "SENGI_HADOOP_CONF="), "the cluster needs Kerberos"},
		{secure.subject("hdfs", "dfs.namenode.kerberos.principal=nn/_HOST@EXAMPLE.COM"), "the namenode's principal is hdfs/localhost"},
		{secure.subject("hdfs", "KRB5KEYTAB="+secure.Keytab, "KRB5PRINCIPAL=nobody"), "cannot log in as nobody@EXAMPLE.COM"},
		{plain.subject("hdfs", "hadoop.security.authentication=kerberos"), "does not use it"},
		{untrusting, "certificate"},
	} {
		expectError(t, firstContact(t, each.subject.Env), each.want)
	}
	plain.roundTrip("analyst", "hdfs", "hadoop.security.authentication=kerberos", "ipc.client.fallback-to-simple-auth-allowed=true")
}

// This older scheme needs no Kerberos, and here falls back on SASL's own cipher.
func TestEncryptedDataTransfer(t *testing.T) {
	c := cluster{minicluster.StartFor(t, minicluster.Options{Properties: []string{"dfs.encrypt.data.transfer=true", "dfs.block.access.token.enable=true"}}), t}
	c.roundTrip("analyst", "hdfs", "SENGI_HADOOP_CONF=")
}
