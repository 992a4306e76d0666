package s3

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/stoppable"
)

// client makes the requests for one bucket.
type client struct {
	*options
	http  *http.Client
	chain *chain
	// server is nil for Amazon's own.
	server *url.URL
	// region changes if the server says that the bucket is elsewhere.
	region atomic.Pointer[string]
}

// call is one request, which is safe to repeat.
type call struct {
	method, key string
	query       map[string]string
	header      http.Header
	body        []byte
	// answer, if set, takes the XML of a success.
	answer any
	// receive, if set, reads the body of a success.
	receive func(*http.Response) error
	// slow means that the server may work for minutes.
	slow bool
}

// refusal is a server's error. Its message has been cleared of keys.
type refusal struct {
	Code, Message string
	status        int
	region        string
}

func (r *refusal) Error() string {
	if r.Code == "" {
		return fmt.Sprintf("the server answered %d %s", r.status, http.StatusText(r.status))
	}
	return strings.TrimSuffix(r.Code+": "+r.Message, ": ")
}

func (r *refusal) Is(target error) bool {
	return target == fs.ErrPermission && r.status == http.StatusForbidden && (r.Code == "" || r.Code == "AccessDenied")
}

// answered reports whether err is a refusal with this status. A missing bucket is not a missing object.
func answered(err error, status int) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.status == status && r.Code != "NoSuchBucket"
}

// passing reports whether another try could succeed.
func passing(err error) bool {
	if r, ok := errors.AsType[*refusal](err); ok {
		// Copies and completions can fail after their status has been sent.
		return r.status >= 500 && r.status != http.StatusNotImplemented || r.status == http.StatusTooManyRequests || r.status == http.StatusRequestTimeout ||
			r.Code == "InternalError" || r.Code == "SlowDown" || r.Code == "RequestTimeout" || r.Code == "ConditionalRequestConflict" || r.Code == "OperationAborted"
	}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, ours := errors.AsType[*diag.Error](err)
	name, lookedUp := errors.AsType[*net.DNSError](err)
	return !badCertificate && !ours && (!lookedUp || !name.IsNotFound) && !errors.Is(err, http.ErrSchemeMismatch)
}

const longestWait = 20 * time.Second

func (c *client) do(ctx context.Context, request call) (http.Header, error) {
	if err := c.checkEndpoint(c.server); err != nil {
		return nil, err
	}
	limit, wait := c.retries()
	bodyHash, moved, renewed := hashOf(request.body), false, false
	for tries := 0; ; {
		signer, err := c.chain.current()
		if err != nil {
			return nil, err
		}
		region := *c.region.Load()
		header, err := c.once(ctx, request, signer, region, bodyHash)
		r, refused := errors.AsType[*refusal](err)
		switch {
		case err == nil || ctx.Err() != nil:
			return header, err
		case refused && r.region != "" && r.region != region && !moved:
			c.region.Store(&r.region)
			moved = true
		case refused && !renewed && (r.Code == "ExpiredToken" || r.Code == "TokenRefreshRequired" || r.status == http.StatusBadRequest && r.Code == ""):
			c.chain.forget(signer)
			renewed = true
		case !passing(err) || tries >= limit:
			return header, c.explain(err, signer)
		default:
			stoppable.Sleep(ctx, wait/2+rand.N(wait/2+1))
			tries, wait = tries+1, min(2*wait, longestWait)
		}
	}
}

func (c *client) once(ctx context.Context, call call, signer keys, region, bodyHash string) (http.Header, error) {
	patience := 2*time.Minute + time.Duration(len(call.body)>>16)*time.Second
	if call.slow {
		patience = 30 * time.Minute
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	at := c.address(c.server, region)
	if call.key != "" || at.Path == "" {
		at.Path += "/" + call.key
	}
	at.RawPath, at.RawQuery = escapePath(at.Path), canonicalQuery(call.query)
	request, err := http.NewRequestWithContext(ctx, call.method, at.String(), bytes.NewReader(call.body))
	if err != nil {
		return nil, diag.Errorf("%w", err)
	}
	maps.Copy(request.Header, call.header)
	if c.get("requester.pays.enabled") == "true" {
		request.Header.Set("X-Amz-Request-Payer", "requester")
	}
	signer.sign(request, "s3", region, bodyHash, time.Now())
	response, err := c.http.Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return nil, failure.Err
	} else if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	succeeded := response.StatusCode < http.StatusMultipleChoices
	if succeeded && call.receive != nil {
		return response.Header, call.receive(response)
	}
	// A page of a listing is at most a few megabytes.
	text, err := io.ReadAll(io.LimitReader(response.Body, 64<<20))
	if err != nil || succeeded && call.answer == nil {
		return response.Header, err
	}
	if succeeded && rootElement(text) != "Error" {
		return response.Header, xml.Unmarshal(text, call.answer)
	}
	return response.Header, parseRefusal(response, text, signer)
}

func rootElement(text []byte) string {
	for decoder := xml.NewDecoder(bytes.NewReader(text)); ; {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start.Name.Local
		}
	}
}

// parseRefusal drops the other elements, which repeat the signed request with its token.
func parseRefusal(response *http.Response, text []byte, signer keys) *refusal {
	var parsed struct{ Code, Message, Region string }
	// The answer to HEAD has no body, and a proxy's is not XML.
	_ = xml.Unmarshal(text, &parsed)
	r := &refusal{Code: signer.hide(parsed.Code), Message: signer.hide(parsed.Message), status: response.StatusCode}
	// The region becomes part of a host name.
	region := cmp.Or(response.Header.Get("X-Amz-Bucket-Region"), parsed.Region)
	if r.status < http.StatusUnauthorized && strings.Trim(region, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" {
		r.region = region
	}
	return r
}

// explain adds the next step.
func (c *client) explain(err error, signer keys) error {
	r, refused := errors.AsType[*refusal](err)
	_, ours := errors.AsType[*diag.Error](err)
	var hint string
	switch {
	case ours:
		return err
	case !refused:
		at := c.address(c.server, *c.region.Load())
		hint = "Check that " + at.Scheme + "://" + at.Host + " is the S3 server, and that it can be reached."
	case r.Code == "RequestTimeTooSkewed":
		hint = "Set this machine's clock."
	case r.Code == "NoSuchBucket":
		hint = "Check the bucket's name and the endpoint. sengi creates no buckets."
	case r.Code == "InvalidObjectState":
		hint = "Restore the object from its archive first."
	case r.status == http.StatusForbidden || r.Code == "ExpiredToken":
		hint = "The credentials came from " + signer.origin + "."
	default:
		return err
	}
	return diag.Errorf("%w", err).WithHint("%s", hint)
}
