package s3

import (
	"cmp"
	"context"
	"encoding/json"
	"encoding/xml"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// keys sign requests. They are never part of a message.
type keys struct {
	id, secret, token string
	// expires is zero for keys that last.
	expires   time.Time
	anonymous bool
	// origin says where they were found.
	origin string
}

func (k keys) found() bool { return k.anonymous || k.id != "" }

// hide takes the keys out of a text from a server.
func (k keys) hide(text string) string {
	for _, secret := range []string{k.token, k.secret, k.id} {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "*****")
		}
	}
	return text
}

func pair(origin, id, secret, token string) (keys, error) {
	if (id == "") != (secret == "") {
		return keys{}, diag.Errorf("S3 needs an access key and its secret, and only one is in %s", origin)
	}
	return keys{id: strings.TrimSpace(id), secret: strings.TrimSpace(secret), token: strings.TrimSpace(token), origin: origin}, nil
}

// issued is temporary keys, as any service writes them.
type issued struct {
	AccessKeyID                          string `json:"AccessKeyId" xml:"AccessKeyId"`
	SecretAccessKey, SessionToken, Token string
	Expiration                           time.Time
}

func (i issued) keys(origin string) (keys, error) {
	if i.AccessKeyID == "" || i.SecretAccessKey == "" {
		return keys{}, diag.Errorf("%s gave no keys for S3", origin)
	}
	return keys{id: i.AccessKeyID, secret: i.SecretAccessKey, token: cmp.Or(i.SessionToken, i.Token), expires: i.Expiration, origin: origin}, nil
}

func fromJSON(origin string, text []byte) (keys, error) {
	var answer issued
	// The parser's complaint could quote a secret.
	_ = json.Unmarshal(text, &answer)
	return answer.keys(origin)
}

// chain finds keys, and keeps them until they are about to expire.
type chain struct {
	*options
	http   *http.Client
	region string

	mutex sync.Mutex
	held  keys
	// basis is the properties that they were found under, and renew is when to look again.
	basis [4]string
	renew time.Time
}

func (c *chain) current() (keys, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	stated, _ := c.fromProperties()
	basis := [4]string{stated.id, stated.secret, stated.token, c.get("aws.credentials.provider")}
	usable := c.held.found() && basis == c.basis
	if usable && (c.held.expires.IsZero() || time.Now().Before(c.renew)) {
		return c.held, nil
	}
	fresh, err := c.search(basis[3], true)
	if err == nil {
		c.held, c.basis = fresh, basis
	} else if !usable || time.Now().After(c.held.expires) {
		return keys{}, err
	}
	left := time.Until(c.held.expires)
	c.renew = time.Now().Add(max(left-5*time.Minute, left/2))
	return c.held, nil
}

// forget drops keys that a server has called expired.
func (c *chain) forget(stale keys) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.held == stale {
		c.held = keys{}
	}
}

type source = func() (keys, error)

// sources gives what stands for a provider's class, or nil.
func (c *chain) sources(class string, mayAssume bool) []source {
	switch class[strings.LastIndexByte(class, '.')+1:] {
	case "SimpleAWSCredentialsProvider", "TemporaryAWSCredentialsProvider", "BasicAWSCredentialsProvider":
		return []source{c.fromProperties}
	case "EnvironmentVariableCredentialsProvider":
		return []source{c.fromEnvironment}
	case "WebIdentityTokenCredentialsProvider", "WebIdentityTokenFileCredentialsProvider":
		return []source{c.fromWebIdentity}
	case "ProfileCredentialsProvider", "ProfileAWSCredentialsProvider":
		return []source{c.fromProfile}
	case "IAMInstanceCredentialsProvider", "InstanceProfileCredentialsProvider", "ContainerCredentialsProvider", "EC2ContainerCredentialsProviderWrapper":
		return []source{c.fromContainer, c.fromInstance}
	case "DefaultAWSCredentialsProviderChain", "DefaultCredentialsProvider":
		return []source{c.fromEnvironment, c.fromWebIdentity, c.fromProfile, c.fromContainer, c.fromInstance}
	case "AnonymousAWSCredentialsProvider", "AnonymousCredentialsProvider":
		return []source{func() (keys, error) { return keys{anonymous: true, origin: "the anonymous provider"}, nil }}
	case "AssumedRoleCredentialProvider":
		if mayAssume {
			return []source{c.fromAssumedRole}
		}
	}
	return nil
}

func (c *chain) search(classes string, mayAssume bool) (keys, error) {
	var sources []source
	for class := range strings.FieldsSeq(strings.ReplaceAll(cmp.Or(classes, "SimpleAWSCredentialsProvider DefaultCredentialsProvider"), ",", " ")) {
		more := c.sources(class, mayAssume)
		if sources = append(sources, more...); more == nil {
			return keys{}, diag.New(diag.Unsupported, "the credential provider %s", class).WithHint("Remove it from fs.s3a.aws.credentials.provider.")
		}
	}
	for _, next := range sources {
		if found, err := next(); err != nil || found.found() {
			return found, err
		}
	}
	hint := "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE, or fs.s3a.access.key and fs.s3a.secret.key."
	if classes != "" {
		hint = "Only these providers were asked: " + classes
	} else if c.conf["hadoop.security.credential.provider.path"] != "" || c.get("security.credential.provider.path") != "" {
		hint += "\nsengi does not read Hadoop's key stores."
	}
	return keys{}, diag.Errorf("no credentials were found for %s", c.Root).WithHint("%s", hint)
}

func (c *chain) fromProperties() (keys, error) {
	if id, secret := c.get("access.key"), c.get("secret.key"); id != "" || secret != "" {
		return pair("the fs.s3a properties", id, secret, c.get("session.token"))
	}
	old := func(name string) string {
		return cmp.Or(c.either("fs.s3a."+name), c.either("fs.s3n."+name), c.either("fs.s3."+name))
	}
	return pair("the fs.s3n or fs.s3 properties", old("awsAccessKeyId"), old("awsSecretAccessKey"), "")
}

func (c *chain) fromEnvironment() (keys, error) {
	return pair("the environment", cmp.Or(c.env("AWS_ACCESS_KEY_ID"), c.env("AWS_ACCESS_KEY")),
		cmp.Or(c.env("AWS_SECRET_ACCESS_KEY"), c.env("AWS_SECRET_KEY")), c.env("AWS_SESSION_TOKEN"))
}

func (c *chain) fromWebIdentity() (keys, error) {
	if c.env("AWS_WEB_IDENTITY_TOKEN_FILE") == "" {
		return keys{}, nil
	}
	return c.assumeWithToken(c.env("AWS_WEB_IDENTITY_TOKEN_FILE"), c.env("AWS_ROLE_ARN"), c.env("AWS_ROLE_SESSION_NAME"))
}

func (c *chain) fromAssumedRole() (keys, error) {
	if c.get("assumed.role.policy") != "" {
		return keys{}, diag.New(diag.Unsupported, "fs.s3a.assumed.role.policy")
	}
	caller, err := c.search(c.get("assumed.role.credentials.provider"), false)
	if err != nil {
		return keys{}, err
	}
	return c.assume(caller, url.Values{"Action": {"AssumeRole"}, "RoleArn": {c.get("assumed.role.arn")},
		"RoleSessionName": {c.get("assumed.role.session.name")}, "ExternalId": {c.get("assumed.role.external.id")}})
}

func (c *chain) fromProfile() (keys, error) {
	if c.profile() == nil && c.env("AWS_PROFILE") == "" {
		return keys{}, nil
	}
	return c.ofProfile(c.profileName(), nil)
}

// ofProfile is told the profiles whose roles have led to this one.
func (c *chain) ofProfile(name string, through []string) (keys, error) {
	profile, origin := c.profiles[name], "the profile "+name
	stated, err := pair(origin, profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"])
	switch role := profile["role_arn"]; {
	case profile == nil:
		return keys{}, diag.Errorf("there is no profile %s in ~/.aws/config or ~/.aws/credentials", name)
	case err != nil, stated.found() && (role == "" || through != nil):
		return stated, err
	case slices.Contains(through, name):
		return keys{}, diag.Errorf("%s is its own source_profile", origin)
	case profile["mfa_serial"] != "" || profile["sso_session"] != "" || profile["sso_start_url"] != "" || profile["login_session"] != "":
		return keys{}, diag.New(diag.Unsupported, "signing in, which %s needs", origin).
			WithHint("Use another profile with: credential_process = aws configure export-credentials --profile %s", name)
	case profile["web_identity_token_file"] != "":
		return c.assumeWithToken(profile["web_identity_token_file"], role, profile["role_session_name"])
	case role != "":
		caller, err := c.callerFor(name, through)
		if err == nil && !caller.found() {
			err = diag.Errorf("%s has a role, and no credentials to assume it with", origin).WithHint("Check its source_profile or credential_source.")
		}
		if err != nil {
			return keys{}, err
		}
		return c.assume(caller, url.Values{"Action": {"AssumeRole"}, "RoleArn": {role}, "RoleSessionName": {profile["role_session_name"]},
			"ExternalId": {profile["external_id"]}, "DurationSeconds": {profile["duration_seconds"]}})
	case profile["credential_process"] != "":
		return fromProgram(origin, profile["credential_process"])
	}
	return keys{}, nil
}

func (c *chain) callerFor(name string, through []string) (keys, error) {
	switch c.profiles[name]["credential_source"] {
	case "Environment":
		return c.fromEnvironment()
	case "EcsContainer":
		return c.fromContainer()
	case "Ec2InstanceMetadata":
		return c.fromInstance()
	}
	if parent := c.profiles[name]["source_profile"]; parent != "" {
		return c.ofProfile(parent, append(through, name))
	}
	return keys{}, nil
}

// fromProgram shows neither the command nor what it prints, which may hold secrets.
func fromProgram(origin, command string) (keys, error) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	shell := []string{"/bin/sh", "-c"}
	if runtime.GOOS == "windows" {
		shell = []string{"cmd.exe", "/C"}
	}
	program := exec.CommandContext(ctx, shell[0], shell[1], command)
	program.WaitDelay = time.Second
	text, err := program.Output()
	if err != nil {
		return keys{}, diag.Errorf("the credential_process of %s failed: %s", origin, err.Error()).WithHint("Run it by hand to see why.")
	}
	return fromJSON("the credential_process of "+origin, text)
}

func (c *chain) assumeWithToken(file, role, session string) (keys, error) {
	token, err := os.ReadFile(file)
	if err != nil {
		return keys{}, diag.Errorf("cannot read the web identity token: %s", err.Error())
	}
	text := strings.TrimSpace(string(token))
	return c.assume(keys{anonymous: true, token: text},
		url.Values{"Action": {"AssumeRoleWithWebIdentity"}, "RoleArn": {role}, "RoleSessionName": {session}, "WebIdentityToken": {text}})
}

// assume asks STS for a role's keys.
func (c *chain) assume(caller keys, form url.Values) (keys, error) {
	origin := "the role " + form.Get("RoleArn")
	form.Set("Version", "2011-06-15")
	form.Set("RoleSessionName", cmp.Or(form.Get("RoleSessionName"), "sengi"))
	for name := range form {
		if form.Get(name) == "" {
			form.Del(name)
		}
	}
	region := cmp.Or(c.get("assumed.role.sts.endpoint.region"), c.region)
	server, err := c.parseEndpoint(cmp.Or(c.inSource(c.inConf, "assumed.role.sts.endpoint"), c.env("AWS_ENDPOINT_URL_STS"), c.env("AWS_ENDPOINT_URL"),
		"https://"+amazonHost("sts", region)))
	if err := cmp.Or(checkRegion(region), err); err != nil {
		return keys{}, err
	}
	body := form.Encode()
	text, status, err := ask(c.http, http.MethodPost, strings.TrimSuffix(server.String(), "/")+"/", body, 30*time.Second, func(request *http.Request) {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		caller.sign(request, "sts", region, hashOf([]byte(body)), time.Now())
	})
	var answer struct {
		Plain   issued `xml:"AssumeRoleResult>Credentials"`
		Web     issued `xml:"AssumeRoleWithWebIdentityResult>Credentials"`
		Message string `xml:"Error>Message"`
	}
	// An answer that cannot be read has no keys.
	if _ = xml.Unmarshal(text, &answer); err != nil {
		answer.Message = err.Error()
	}
	if status != http.StatusOK {
		return keys{}, diag.Errorf("cannot assume %s: %s", origin, cmp.Or(caller.hide(answer.Message), http.StatusText(status)))
	}
	return cmp.Or(answer.Plain, answer.Web).keys(origin)
}

// ask makes a small request, and repeats it twice if the server is in trouble.
func ask(client *http.Client, method, address, body string, patience time.Duration, finish func(*http.Request)) (text []byte, status int, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for try := range 3 {
		time.Sleep(time.Duration(try) * 100 * time.Millisecond)
		request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
		if err != nil {
			return nil, 0, err
		}
		finish(request)
		response, err := client.Do(request)
		if err != nil {
			return nil, 0, err
		}
		text, err = io.ReadAll(io.LimitReader(response.Body, 1<<20))
		if response.Body.Close(); err != nil {
			return nil, 0, err
		}
		if status = response.StatusCode; status < http.StatusInternalServerError && status != http.StatusTooManyRequests {
			break
		}
	}
	return text, status, nil
}

// onLink is a client for the services beside a machine or container, which no proxy can reach.
func onLink() *http.Client {
	return &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, CheckRedirect: stay}
}

func (c *chain) fromContainer() (keys, error) {
	const origin = "the container's credential service"
	address, token := c.env("AWS_CONTAINER_CREDENTIALS_FULL_URI"), c.env("AWS_CONTAINER_AUTHORIZATION_TOKEN")
	if relative := c.env("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI"); relative != "" {
		address = "http://169.254.170.2" + relative
	} else if address == "" {
		return keys{}, nil
	}
	server, err := url.Parse(address)
	if err != nil || server.Scheme != "https" && !net.ParseIP(server.Hostname()).IsLoopback() &&
		!slices.Contains([]string{"localhost", "169.254.170.2", "169.254.170.23", "fd00:ec2::23"}, server.Hostname()) {
		return keys{}, diag.Errorf("AWS_CONTAINER_CREDENTIALS_FULL_URI must use https, or name this machine or its container agent")
	}
	if name := c.env("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE"); name != "" {
		text, err := os.ReadFile(name)
		if err != nil {
			return keys{}, diag.Errorf("cannot read the container's token: %s", err.Error())
		}
		token = strings.TrimSpace(string(text))
	}
	text, status, err := ask(onLink(), http.MethodGet, address, "", 10*time.Second, func(request *http.Request) {
		if token != "" {
			request.Header.Set("Authorization", token)
		}
	})
	if err != nil {
		// The URL's path is a secret.
		return keys{}, diag.Errorf("%s, at %s, does not answer", origin, server.Host)
	} else if status != http.StatusOK {
		return keys{}, diag.Errorf("%s answered %d %s", origin, status, http.StatusText(status))
	}
	return fromJSON(origin, text)
}

// fromInstance uses version 2 of EC2's metadata service. A machine that has none has no keys there.
func (c *chain) fromInstance() (keys, error) {
	if strings.EqualFold(c.env("AWS_EC2_METADATA_DISABLED"), "true") {
		return keys{}, nil
	}
	server := strings.TrimSuffix(cmp.Or(c.env("AWS_EC2_METADATA_SERVICE_ENDPOINT"), "http://169.254.169.254"), "/") + "/latest/"
	get := func(method, path, header, value string) []byte {
		text, status, _ := ask(onLink(), method, server+path, "", 2*time.Second, func(request *http.Request) { request.Header.Set(header, value) })
		if status != http.StatusOK {
			return nil
		}
		return text
	}
	const roles, tokenHeader = "meta-data/iam/security-credentials/", "X-Aws-Ec2-Metadata-Token"
	token := string(get(http.MethodPut, "api/token", tokenHeader+"-Ttl-Seconds", "300"))
	if token == "" {
		return keys{}, nil
	}
	role, _, _ := strings.Cut(string(get(http.MethodGet, roles, tokenHeader, token)), "\n")
	if role == "" {
		return keys{}, nil
	}
	return fromJSON("the instance's role", get(http.MethodGet, roles+role, tokenHeader, token))
}
