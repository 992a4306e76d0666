package secret

import (
	"strings"
	"testing"
)

// Each text has its secret between « and ».
const marked = `set fs.s3a.secret.key «'a/b'»;
SET fs.s3n.awsSecretAccessKey = «a/b»; SELECT 1
SET hivevar:db_pass=«hunter2»;
fs.azure.account.key.shop = «abc==»
%default DB_PWD «'two words'»
-Dfs.s3a.bucket.b.session.token=«a/b» in out
sqoop import --password «a;b» --table t
sqoop import --password «"a b"» --password-file /keep
export PGPASSWORD=«hunter2»
LOAD 's3n://KEY:«se/cret»@bucket/a'
postgres://ann:«1234»@db:5432/shop
'jdbc:mysql://db/shop?user=ann&password=«hunter2»'
jdbc:sqlserver://db:1433;password=«{a b;c}»;user=ann
jdbc:sqlserver://db;password=«two words»;user=ann
jdbc:oracle:thin:ann/«hunter2»@db:1521:shop
jdbc({url: 'jdbc:mysql://db/shop', password: «'hunter2'»})
TBLPROPERTIES ('hive.sql.dbcp.password' = «'hunter2'»)
DBStorage('Driver', 'jdbc:mysql://db/shop', 'ann', «'hunter2'», 'INSERT')
CREATE USER ann IDENTIFIED BY «'hunter2'»
addauth digest ann:«hunter2»
!connect jdbc:hive2://db ann «hunter2»
beeline -u jdbc:hive2://db -n ann -p «hunter2» -f a.hql
<password>«hunter2»</password>
<name>db.password</name> <value>«two words»</value>
<arg>--password</arg> <arg>«<![CDATA[a<b]]>»</arg>
<command>import --password «hunter2»</command>
<password>${dbPassword}</password> --password $DB_PASS
SELECT token FROM t WHERE password = other AND token = 'the'
a = LOAD 'hdfs://namenode:8020/mail/ann@home' AS (password:chararray);
the name or the password is wrong
<ok to="reset-password"/> PWD=/srv secretary=ann`

func TestSecretsAreFoundHoweverTheyAreGiven(t *testing.T) {
	for _, line := range strings.Split(marked, "\n") {
		before, rest, holds := strings.Cut(line, "«")
		value, after, _ := strings.Cut(rest, "»")
		text, want := before+value+after, line
		if holds {
			want = before + Mask + after
		}
		if got := Hide(text); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if got := Blot(text); got != before+strings.Repeat("*", len(value))+after {
			t.Errorf("blotted as %s", got)
		}
		if holds && !MayBeIn(text) {
			t.Errorf("%s would be saved", text)
		}
	}
}

func TestAMessageLosesTheSecretsOfItsLine(t *testing.T) {
	if got := HideFrom("set db.password 'hunter2' x", `unexpected "hunter2" in set`); got != `unexpected "*****" in set` {
		t.Error(got)
	}
}

func FuzzBlot(f *testing.F) {
	for line := range strings.Lines(strings.NewReplacer("«", "", "»", "").Replace(marked)) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, text string) {
		blotted := Blot(text)
		if len(blotted) != len(text) {
			t.Fatalf("%q became %q", text, blotted)
		}
		for i := range len(text) {
			if blotted[i] != text[i] && blotted[i] != '*' {
				t.Fatalf("%q became %q", text, blotted)
			}
		}
	})
}
