// Package s3 keeps files in a bucket as Hadoop's S3A does. It speaks the protocol itself, since the libraries for it
// add over a millisecond to the start of every command.
package s3

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/storage"
)

// options is all that configures one bucket.
type options struct {
	storage.Site
	bucket string
	// conf has the properties of Hadoop's conf folder.
	conf     map[string]string
	profiles profiles
}

func (o *options) env(name string) string { return o.Settings.Getenv(name) }

func (o *options) inSource(source func(string) string, name string) string {
	return strings.TrimSpace(cmp.Or(source("fs.s3a.bucket."+o.bucket+"."+name), source("fs.s3a."+name)))
}

func (o *options) inConf(name string) string { return o.conf[name] }

// either gives a property from the job, or else from the conf folder.
func (o *options) either(name string) string { return cmp.Or(o.Property(name), o.conf[name]) }

// get gives fs.s3a.NAME, or its form for this bucket. A job may set it at any time.
func (o *options) get(name string) string { return o.inSource(o.either, name) }

func (o *options) profile() map[string]string { return o.profiles[o.profileName()] }
func (o *options) profileName() string        { return cmp.Or(o.env("AWS_PROFILE"), "default") }

func isAmazon(host string) bool {
	return strings.HasSuffix(host, ".amazonaws.com") || strings.HasSuffix(host, ".amazonaws.com.cn")
}

func amazonHost(service, region string) string {
	if strings.HasPrefix(region, "cn-") {
		return service + "." + region + ".amazonaws.com.cn"
	}
	return service + "." + region + ".amazonaws.com"
}

// checkRegion keeps a name that a job can set from leading amazonHost to another host.
func checkRegion(region string) error {
	if strings.Trim(strings.ToLower(region), "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return diag.Errorf("%q is not the name of a region, such as eu-west-1", region)
	}
	return nil
}

func (o *options) parseEndpoint(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") && o.get("connection.ssl.enabled") == "false" {
		text = "http://" + text
	} else if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	server, err := url.Parse(text)
	if err != nil || server.Host == "" || server.User != nil || server.Scheme != "http" && server.Scheme != "https" {
		return nil, diag.Errorf("the endpoint for %s must be a host or a URL, with no login in it", o.Root)
	}
	return server, nil
}

// endpoint gives the server, or nil for Amazon's own in whichever region holds the bucket.
func (o *options) endpoint() (server *url.URL, region string, err error) {
	text := cmp.Or(o.Settings.S3Endpoint, o.inSource(o.inConf, "endpoint"), o.env("AWS_ENDPOINT_URL_S3"), o.env("AWS_ENDPOINT_URL"), o.profile()["endpoint_url"])
	if text != "" {
		if server, err = o.parseEndpoint(text); err != nil {
			return nil, "", err
		}
		if isAmazon(server.Hostname()) {
			for label := range strings.SplitSeq(server.Hostname(), ".") {
				if label = strings.TrimPrefix(label, "s3-"); strings.Count(label, "-") >= 2 && strings.IndexByte(label, '-') == 2 {
					region = label
				}
			}
			if host := server.Hostname(); host == "s3.amazonaws.com" || host == amazonHost("s3", region) {
				server = nil
			}
		}
	}
	region = cmp.Or(o.get("endpoint.region"), region, o.env("AWS_REGION"), o.env("AWS_DEFAULT_REGION"), o.profile()["region"], "us-east-1")
	if server == nil {
		err = checkRegion(region)
	}
	return server, region, err
}

// checkEndpoint refuses to take a bucket on one server for its namesake on the server that a job asks for.
func (o *options) checkEndpoint(server *url.URL) error {
	text := o.inSource(o.Property, "endpoint")
	if text == "" || o.Settings.S3Endpoint != "" {
		return nil
	}
	asked, err := o.parseEndpoint(text)
	if err != nil || server == nil && isAmazon(asked.Hostname()) || server != nil && server.Host == asked.Host {
		return err
	}
	return diag.Errorf("the job sets fs.s3a.endpoint to %s, and only sengi's settings can name a server", asked.Host).
		WithHint("Set SENGI_S3_ENDPOINT=%s.", asked)
}

// address gives the URL of the bucket.
func (o *options) address(server *url.URL, region string) url.URL {
	at := url.URL{Scheme: "https", Host: amazonHost("s3", region)}
	if server != nil {
		at = url.URL{Scheme: server.Scheme, Host: server.Host, Path: strings.TrimSuffix(server.Path, "/")}
	}
	// No wildcard certificate covers a name with a dot, and few other servers have a host name for each bucket.
	style, isLabel := o.get("path.style.access"), strings.Trim(o.bucket, "abcdefghijklmnopqrstuvwxyz0123456789-") == ""
	if isLabel && net.ParseIP(at.Hostname()) == nil && (style == "false" || style != "true" && isAmazon(at.Hostname())) {
		at.Host = o.bucket + "." + at.Host
	} else {
		at.Path += "/" + o.bucket
	}
	return at
}

// newObject gives the headers of whatever is created.
func (o *options) newObject() (http.Header, error) {
	header := http.Header{"Content-Type": {"application/octet-stream"}}
	switch algorithm := o.encryption(); algorithm {
	case "":
	case "AES256":
		header.Set("X-Amz-Server-Side-Encryption", algorithm)
	case "SSE-KMS", "DSSE-KMS":
		header.Set("X-Amz-Server-Side-Encryption", map[string]string{"SSE-KMS": "aws:kms", "DSSE-KMS": "aws:kms:dsse"}[algorithm])
		if key := cmp.Or(o.get("encryption.key"), o.get("server-side-encryption.key")); key != "" {
			header.Set("X-Amz-Server-Side-Encryption-Aws-Kms-Key-Id", key)
		}
	default:
		return nil, diag.New(diag.Unsupported, "the encryption %s, for %s", algorithm, o.Root).WithHint("sengi has AES256, SSE-KMS and DSSE-KMS.")
	}
	if acl := o.get("acl.default"); acl != "" {
		// BucketOwnerFullControl is sent as bucket-owner-full-control.
		var words strings.Builder
		for i, letter := range acl {
			if i > 0 && letter >= 'A' && letter <= 'Z' {
				words.WriteByte('-')
			}
			words.WriteRune(letter)
		}
		header.Set("X-Amz-Acl", strings.ToLower(words.String()))
	}
	if class := o.get("create.storage.class"); class != "" {
		header.Set("X-Amz-Storage-Class", strings.ToUpper(class))
	}
	return header, nil
}

func (o *options) encryption() string {
	return cmp.Or(o.get("encryption.algorithm"), o.get("server-side-encryption-algorithm"))
}

// retries gives how often a request is repeated, and the first wait, which then doubles.
func (o *options) retries() (limit int, wait time.Duration) {
	limit, err := strconv.Atoi(o.get("retry.limit"))
	if err != nil {
		limit = 7
	}
	if wait, err = time.ParseDuration(o.get("retry.interval")); err != nil || wait <= 0 {
		wait = 100 * time.Millisecond
	}
	return limit, wait
}

// requestsAtOnce is for one operation on many objects.
const requestsAtOnce = 32

func (o *options) httpClient() (*http.Client, error) {
	transport := &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext, TLSHandshakeTimeout: 10 * time.Second,
		MaxIdleConnsPerHost: 4 * requestsAtOnce, IdleConnTimeout: 15 * time.Second,
		// An object that was stored with Content-Encoding must arrive as it is.
		DisableCompression: true,
	}
	if host := o.inSource(o.inConf, "proxy.host"); host != "" {
		proxy := &url.URL{Scheme: "http", Host: net.JoinHostPort(host, cmp.Or(o.inSource(o.inConf, "proxy.port"), "80"))}
		if user := o.inSource(o.inConf, "proxy.username"); user != "" {
			proxy.User = url.UserPassword(user, o.inSource(o.inConf, "proxy.password"))
		}
		transport.Proxy = http.ProxyURL(proxy)
	}
	if name := cmp.Or(o.env("AWS_CA_BUNDLE"), o.profile()["ca_bundle"]); name != "" {
		bundle, err := os.ReadFile(name)
		if err != nil {
			// Its absence must not pass for that of a file in the bucket.
			return nil, diag.Errorf("cannot read the certificates for S3: %s", err.Error())
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(bundle) {
			return nil, diag.Errorf("%s holds no certificate in PEM form", name)
		}
	}
	return &http.Client{Transport: transport, CheckRedirect: stay}, nil
}

// stay keeps a request, and its token, from going to a host that nobody named.
func stay(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
