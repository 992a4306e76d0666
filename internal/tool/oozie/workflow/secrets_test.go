package workflow

import "testing"

func TestKeysForS3AreHiddenHoweverAScriptSetsThem(t *testing.T) {
	for text, want := range map[string]string{
		"set fs.s3a.secret.key 'a/b'":            "set fs.s3a.secret.key *****",
		"SET fs.s3n.awsSecretAccessKey = a/b":    "SET fs.s3n.awsSecretAccessKey = *****",
		"-Dfs.s3a.bucket.b.session.token=a/b in": "-Dfs.s3a.bucket.b.session.token=***** in",
	} {
		if got := HidePasswords(text); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}
