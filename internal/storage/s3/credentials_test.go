package s3

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/s3/s3test"
)

type table = map[string]string

func fileWith(t testing.TB, name, text string) string {
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func confWith(t testing.TB, properties table) string {
	text := "<configuration>"
	for name, value := range properties {
		text += "<property><name>" + name + "</name><value>" + value + "</value></property>"
	}
	return filepath.Dir(fileWith(t, "core-site.xml", text+"</configuration>"))
}

// bucketWith makes no request. Whatever a test then asks for goes to loopback, since every other service is named or off.
func bucketWith(t *testing.T, root string, env, conf, job table) (*bucket, error) {
	all := table{"SENGI_HOME": t.TempDir(), "USER": "alice", "AWS_EC2_METADATA_DISABLED": "true", "SENGI_HADOOP_CONF": confWith(t, conf)}
	maps.Copy(all, env)
	config, err := settings.Load(settings.Sources{Getenv: func(name string) string { return all[name] }})
	if err != nil {
		t.Fatal(err)
	}
	remote, err := open(storage.Site{Root: root, Settings: config, Notices: io.Discard, Property: func(name string) string { return job[name] }})
	b, _ := remote.(*bucket)
	return b, err
}

// The request and its signature are the GET Object example of Amazon's reference for Signature Version 4.
func TestSignature(t *testing.T) {
	request := httptest.NewRequest(http.MethodGet, "https://examplebucket.s3.amazonaws.com/test.txt", nil)
	request.Header.Set("Range", "bytes=0-9")
	keys{id: "AKIAIOSFODNN7EXAMPLE", secret: "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}.sign(request, "s3", "us-east-1", hashOf(nil), time.Date(2013, 5, 24, 0, 0, 0, 0, time.UTC))
	if got := request.Header.Get("Authorization"); !strings.HasSuffix(got, "Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41") {
		t.Error(got)
	}
}

func TestAddresses(t *testing.T) {
	for _, c := range []struct {
		root, want     string
		env, conf, job table
	}{
		{root: "s3://lake", want: "https://lake.s3.us-east-1.amazonaws.com us-east-1"},
		{root: "s3n://my.lake", env: table{"AWS_REGION": "cn-north-1"}, want: "https://s3.cn-north-1.amazonaws.com.cn/my.lake cn-north-1"},
		{root: "s3a://lake", conf: table{"fs.s3a.endpoint": "s3.eu-west-2.amazonaws.com"}, want: "https://lake.s3.eu-west-2.amazonaws.com eu-west-2"},
		{root: "s3a://lake", conf: table{"fs.s3a.endpoint": "a", "fs.s3a.bucket.lake.endpoint": "b:9000", "fs.s3a.connection.ssl.enabled": "false"}, want: "http://b:9000/lake us-east-1"},
		{root: "s3a://lake", env: table{"AWS_ENDPOINT_URL": "https://store.test"}, conf: table{"fs.s3a.path.style.access": "false"}, want: "https://lake.store.test us-east-1"},
		{root: "s3a://lake", env: table{"SENGI_S3_ENDPOINT": "http://ours/"}, conf: table{"fs.s3a.endpoint": "a"}, job: table{"fs.s3a.endpoint": "b"}, want: "http://ours/lake us-east-1"},
		{root: "s3a://lake", job: table{"fs.s3a.endpoint": "store.test"}, want: "only sengi's settings can name a server"},
		{root: "s3a://lake", job: table{"fs.s3a.endpoint.region": "store.test/"}, want: "is not the name of a region"},
	} {
		b, err := bucketWith(t, c.root, c.env, c.conf, c.job)
		if err != nil {
			expectError(t, err, c.want)
			continue
		}
		at := b.address(b.server, *b.region.Load())
		if err := b.checkEndpoint(b.server); err != nil {
			expectError(t, err, c.want)
		} else if got := at.String() + " " + *b.region.Load(); got != c.want {
			t.Errorf("%+v gave %s", c, got)
		}
	}
}

// issuer stands for STS, a container's agent and the metadata service. Each key's id says how it was come by.
func issuer(t *testing.T, lifetime time.Duration, count *atomic.Int64) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		expires := time.Now().Add(lifetime).UTC().Format(time.RFC3339)
		inJSON := func(id string) {
			count.Add(1)
			fmt.Fprintf(w, `{"AccessKeyId": %q, "SecretAccessKey": "SECRET", "Token": "SECRET-TOKEN", "Expiration": %q}`, id, expires)
		}
		_, caller, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
		caller, _, _ = strings.Cut(caller, "/")
		switch action, hasToken := r.FormValue("Action"), r.Header.Get("X-Aws-Ec2-Metadata-Token") == "session"; {
		case r.Method == http.MethodPut && r.URL.Path == "/latest/api/token":
			fmt.Fprint(w, "session")
		case hasToken && r.URL.Path == "/latest/meta-data/iam/security-credentials/":
			fmt.Fprint(w, "role")
		case hasToken && r.URL.Path == "/latest/meta-data/iam/security-credentials/role":
			inJSON("instance")
		case r.URL.Path == "/container" && r.Header.Get("Authorization") == "pod":
			inJSON("container")
		case action != "" && r.FormValue("RoleArn") != "forbidden":
			fmt.Fprintf(w, "<R><%[1]sResult><Credentials><AccessKeyId>%s+%s</AccessKeyId><SecretAccessKey>SECRET</SecretAccessKey><Expiration>%s</Expiration></Credentials></%[1]sResult></R>",
				action, caller+r.FormValue("WebIdentityToken"), r.FormValue("RoleArn"), expires)
		default:
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprintf(w, "<R><Error><Message>not for %s</Message></Error></R>", r.FormValue("WebIdentityToken"))
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

const profileText = "\ufeff# keys\r\n[default]\r\naws_access_key_id = usual ; a comment\r\naws_secret_access_key=SECRET\r\ns3 =\r\n  aws_access_key_id = nested\r\n" + `
[profile role]
role_arn = first
source_profile = default
[profile chained]
role_arn = second
source_profile = role
[profile loop]
role_arn = r
source_profile = loop
[profile program]
credential_process = echo '{"Version": 1, "AccessKeyId": "program", "SecretAccessKey": "SECRET"}'
[profile broken]
credential_process = echo SECRET; exit 3
[profile sso]
sso_session = corp
`

func TestTheChain(t *testing.T) {
	server := issuer(t, time.Hour, new(atomic.Int64))
	profiles := fileWith(t, "config", profileText)
	profile := func(name string) table { return table{"AWS_CONFIG_FILE": profiles, "AWS_PROFILE": name} }
	web := func(role, token string) table {
		return table{"AWS_WEB_IDENTITY_TOKEN_FILE": fileWith(t, "token", token+"\n"), "AWS_ROLE_ARN": role, "AWS_CONFIG_FILE": profiles}
	}
	inEnv := table{"AWS_ACCESS_KEY_ID": "env", "AWS_SECRET_ACCESS_KEY": "SECRET", "AWS_CONFIG_FILE": profiles}
	inConf := table{"fs.s3a.access.key": "conf", "fs.s3a.secret.key": "SECRET"}
	provider := func(class string) table {
		return table{"fs.s3a.aws.credentials.provider": class, "fs.s3a.assumed.role.arn": "r"}
	}
	for _, c := range []struct {
		want           string
		env, conf, job table
	}{
		{want: "job", env: inEnv, conf: inConf, job: table{"fs.s3a.access.key": "job", "fs.s3a.secret.key": "SECRET"}},
		{want: "conf", env: inEnv, conf: inConf},
		{want: "s3n", env: inEnv, conf: table{"fs.s3n.awsAccessKeyId": "s3n", "fs.s3n.awsSecretAccessKey": "${env.AWS_SECRET_ACCESS_KEY}"}},
		{want: "env", env: inEnv},
		{want: "jwt+r", env: web("r", "jwt")},
		{want: "usual", env: profile("")},
		{want: "usual+first+second", env: profile("chained")},
		{want: "program", env: profile("program")},
		{want: "container", env: table{"AWS_CONTAINER_CREDENTIALS_FULL_URI": server + "/container", "AWS_CONTAINER_AUTHORIZATION_TOKEN": "pod"}},
		{want: "instance", env: table{"AWS_EC2_METADATA_DISABLED": "false"}},
		{want: "env", env: inEnv, conf: inConf, job: provider("com.amazonaws.auth.EnvironmentVariableCredentialsProvider")},
		{want: "conf+r", conf: inConf, job: provider("org.apache.hadoop.fs.s3a.auth.AssumedRoleCredentialProvider")},
		{want: "", env: inEnv, job: provider("org.apache.hadoop.fs.s3a.AnonymousAWSCredentialsProvider")},
		{want: "no credentials were found for s3a://lake"},
		{want: "only one is in the environment", env: table{"AWS_SECRET_ACCESS_KEY": "SECRET"}},
		{want: "cannot assume the role forbidden: not for *****", env: web("forbidden", "SECRET")},
		{want: "there is no profile absent", env: profile("absent")},
		{want: "is its own source_profile", env: profile("loop")},
		{want: "failed: exit status 3", env: profile("broken")},
		{want: "unsupported: signing in", env: profile("sso")},
		{want: "unsupported: the credential provider com.corp.Vault", env: inEnv, job: provider("com.corp.Vault")},
	} {
		env := table{"AWS_ENDPOINT_URL": server, "AWS_EC2_METADATA_SERVICE_ENDPOINT": server}
		maps.Copy(env, c.env)
		b, err := bucketWith(t, s3test.Root, env, c.conf, c.job)
		if err != nil {
			t.Fatal(err)
		}
		switch found, err := b.chain.current(); {
		case strings.Contains(c.want, " "):
			expectError(t, err, c.want)
		case err != nil || found.id != c.want || !found.anonymous && found.secret != "SECRET":
			t.Errorf("got %q and %v, want %q", found.id, err, c.want)
		}
	}
}

func TestKeysAreRenewedOnlyWhenTheyExpire(t *testing.T) {
	for lifetime, want := range map[time.Duration]int64{time.Hour: 2, -time.Minute: 3} {
		var issues, requests atomic.Int64
		mock, server := s3test.NewMock(t), issuer(t, lifetime, &issues)
		mock.Intercept(func(w http.ResponseWriter, r *http.Request, serve http.HandlerFunc) {
			if requests.Add(1) == 2 {
				s3test.Refuse(w, http.StatusBadRequest, "ExpiredToken", "")
			} else {
				serve(w, r)
			}
		})
		b, err := bucketWith(t, s3test.Root, table{"SENGI_S3_ENDPOINT": mock.URL, "AWS_CONTAINER_CREDENTIALS_FULL_URI": server + "/container", "AWS_CONTAINER_AUTHORIZATION_TOKEN": "pod"}, nil, nil)
		for i := 0; i < 2 && err == nil; i++ {
			_, err = b.List("/")
		}
		if err != nil || issues.Load() != want {
			t.Errorf("keys that last %v were issued %d times, with %v", lifetime, issues.Load(), err)
		}
	}
}

func FuzzProfiles(f *testing.F) {
	f.Add(profileText)
	f.Fuzz(func(t *testing.T, text string) {
		found := profiles{}
		found.add(text + "\n[last]\nkey = value")
		if found["last"]["key"] != "value" {
			t.Errorf("the last profile is %v", found["last"])
		}
	})
}
