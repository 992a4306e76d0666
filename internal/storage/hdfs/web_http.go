package hdfs

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
)

// web speaks WebHDFS. Under Kerberos it trades a ticket for a delegation token, as Hadoop's client does.
type web struct {
	*config
	namenodes *namenodes
	transport *http.Transport
	// protocol is http or https.
	protocol string

	mutex sync.Mutex
	// pass is the token in use, and issuer the namenode that made it for this client, if one did.
	pass, issuer string
	looked       bool
}

func newWeb(c *config) (w *web, err error) {
	w = &web{config: c, protocol: "http"}
	w.transport = &http.Transport{
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: connectTimeout, ResponseHeaderTimeout: c.rpcTimeout,
		MaxIdleConnsPerHost: mostIdle, IdleConnTimeout: keepIdle, DisableCompression: true, WriteBufferSize: packetData,
	}
	port := "9870"
	if c.scheme == "swebhdfs" {
		w.protocol, port, w.transport.TLSClientConfig = "https", "9871", &tls.Config{}
		if w.transport.TLSClientConfig.RootCAs, err = c.trusted(); err != nil {
			return nil, err
		}
	}
	w.namenodes, err = c.namenodes(w.protocol, port)
	return w, err
}

func (w *web) Close() error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.issuer != "" {
		// Failing this, the token lapses in a day.
		_ = w.negotiated(w.issuer, http.MethodPut, url.Values{"op": {"CANCELDELEGATIONTOKEN"}, "token": {w.pass}}, nil)
	}
	w.transport.CloseIdleConnections()
	return nil
}

// escaped leaves nothing in a path that any version of the server might read in its own way.
func escaped(path string) string {
	return strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(path))
}

func (w *web) url(address, path string, query url.Values) string {
	return w.protocol + "://" + address + "/webhdfs/v1" + escaped(path) + "?" + query.Encode()
}

// send follows no redirect, and turns a failure's status into an error. No error shows the URL, which may hold a token.
func (w *web) send(ctx context.Context, method, target, authorization string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, target, body)
	if err != nil {
		return nil, errors.New("the address is not a URL")
	}
	request.Header.Set("User-Agent", "sengi")
	request.Header.Set(cmp.Or(w.get("dfs.webhdfs.rest-csrf.custom-header"), "X-XSRF-HEADER"), `""`)
	if body != nil {
		request.Header.Set("Content-Type", "application/octet-stream")
	}
	if authorization != "" {
		request.Header.Set("Authorization", authorization)
	}
	response, err := w.transport.RoundTrip(request)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, diag.Errorf("%w", err).WithHint("Name a JKS or PEM trust store in the cluster's ssl-client.xml, or a PEM file in SSL_CERT_FILE.")
	} else if failure, ok := errors.AsType[*net.OpError](err); err != nil && (method == http.MethodGet || ok && failure.Op == "dial") {
		// WebHDFS cannot tell a repeated change from a new one.
		return nil, unreachable{err}
	} else if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	var thrown struct {
		RemoteException struct{ Exception, Message string }
	}
	if decode(response, &thrown) == nil && thrown.RemoteException.Exception != "" {
		return nil, webException(thrown.RemoteException.Exception, thrown.RemoteException.Message)
	} else if response.StatusCode == http.StatusUnauthorized && !w.kerberos {
		return nil, errNeedsKerberos()
	}
	return nil, fmt.Errorf("%s answers %s", request.URL.Host, response.Status)
}

// webException sees through the wrapping of what was thrown during a login.
func webException(class, text string) *exception {
	for _, inner := range []string{"StandbyException", "RetriableException", "InvalidToken"} {
		if class == "SecurityException" && strings.Contains(text, inner) {
			return newException(inner, text)
		}
	}
	return newException(class, text)
}

// decode closes the response.
func decode(response *http.Response, into any) error {
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(io.LimitReader(response.Body, 4*maxMessage))
	if err == nil && into != nil && json.Unmarshal(body, into) != nil {
		err = errMalformed
	}
	return err
}

// negotiated sends a request about tokens, with SPNEGO.
func (w *web) negotiated(address, method string, query url.Values, answer any) error {
	user, err := w.login()
	if err != nil {
		return err
	}
	defer user.Close()
	ticket, err := user.SPNEGO(hostOf(address))
	if err != nil {
		return err
	}
	if w.proxyUser != "" {
		query.Set("doas", w.proxyUser)
	}
	ctx, cancel := context.WithTimeout(context.Background(), w.rpcTimeout)
	defer cancel()
	response, err := w.send(ctx, method, w.url(address, "/", query), "Negotiate "+base64.StdEncoding.EncodeToString(ticket), nil)
	if err != nil {
		return err
	}
	return decode(response, answer)
}

// identity gives the parameters that say who asks. It gets a new token in place of one that was refused.
func (w *web) identity(address, refused string) (url.Values, error) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.looked {
		handed, err := w.delegationToken(address)
		if err != nil {
			return nil, err
		}
		if w.looked = handed != nil || w.kerberos || len(w.namenodes.addresses) == 1; handed != nil {
			w.pass = handed.inURL()
		}
	}
	if w.kerberos && (w.pass == "" || w.pass == refused && w.issuer != "") {
		var answer struct{ Token struct{ URLString string } }
		if err := w.negotiated(address, http.MethodGet, url.Values{"op": {"GETDELEGATIONTOKEN"}}, &answer); err != nil {
			return nil, err
		} else if answer.Token.URLString == "" {
			return nil, diag.Errorf("the settings ask for Kerberos, and %s gives no token", address)
		}
		w.pass, w.issuer = answer.Token.URLString, address
	}
	if w.pass != "" {
		return url.Values{"delegation": {w.pass}}, nil
	} else if w.proxyUser != "" {
		return url.Values{"user.name": {w.site.Settings.User}, "doas": {w.proxyUser}}, nil
	}
	return url.Values{"user.name": {w.site.Settings.User}}, nil
}

// ask sends an operation, with its parameters in pairs, to the active namenode. Use must close the response.
func (w *web) ask(method, op, path string, parameters []string, use func(*http.Response) error) error {
	query := url.Values{"op": {op}}
	for i := 0; i < len(parameters); i += 2 {
		if parameters[i+1] != "" {
			query.Set(parameters[i], parameters[i+1])
		}
	}
	return w.namenodes.try(func(address string, _ int) error {
		for refused := ""; ; {
			identity, err := w.identity(address, refused)
			if err != nil {
				return err
			}
			maps.Copy(query, identity)
			err = w.watched(method, w.url(address, path, query), w.rpcTimeout, use)
			if refused != "" || !threw(err, "InvalidToken") || !identity.Has("delegation") {
				return err
			}
			refused = identity.Get("delegation")
		}
	})
}

// watched gives up on a response that makes no progress for some time.
func (w *web) watched(method, target string, timeout time.Duration, use func(*http.Response) error) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	watch := time.AfterFunc(timeout, func() { cancel(fmt.Errorf("the server was silent for %v", timeout)) })
	defer watch.Stop()
	response, err := w.send(ctx, method, target, "", nil)
	if err != nil {
		return err
	}
	response.Body = watchedBody{response.Body, watch, timeout}
	return use(response)
}

type watchedBody struct {
	io.ReadCloser
	watch   *time.Timer
	timeout time.Duration
}

func (b watchedBody) Read(into []byte) (int, error) {
	b.watch.Reset(b.timeout)
	return b.ReadCloser.Read(into)
}

// call decodes the answer, unless that is nil.
func (w *web) call(method, op, path string, answer any, parameters ...string) error {
	return w.ask(method, op, path, parameters, func(response *http.Response) error {
		if err := decode(response, answer); err != nil || response.StatusCode < http.StatusMultipleChoices {
			return err
		}
		return fmt.Errorf("the namenode answers %s", response.Status)
	})
}

// redirect gives the datanode's URL that a namenode sends a client on to.
func (w *web) redirect(response *http.Response) (*url.URL, error) {
	target, err := response.Location()
	if cmp.Or(decode(response, nil), err) != nil {
		return nil, fmt.Errorf("the namenode answers %s, and names no datanode", response.Status)
	} else if w.protocol == "https" && target.Scheme != "https" {
		return nil, errors.New("the namenode sends the data over plain HTTP")
	}
	return target, nil
}
