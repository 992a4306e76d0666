package console

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// The page signs in with the home's secret, or with a link's ticket, and gets a key that dies with the process. It sends
// that in a header. A cookie would also go to every other port of this machine, and along with other pages' requests.

const (
	ticketLife = 24 * time.Hour
	permitLife = time.Minute
	// signingIn is what a ticket is for.
	signingIn = "signing in to the console"
)

// Link returns an address that signs a browser in for the next day, or "" if the console is not running. It does not hold the secret.
func Link(home settings.Home) (string, error) {
	record, running := daemon.Find(home, Name)
	if !running {
		return "", nil
	}
	secret, err := daemon.Secret(home)
	return "http://" + record.Addresses[Name] + "/#ticket=" + sign(secret, signingIn, time.Now().Add(ticketLife).Unix()), err
}

// sign makes a token that allows one thing until a time.
func sign(key, purpose string, until int64) string {
	stamp, mac := strconv.FormatInt(until, 36), hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(stamp + " " + purpose))
	return stamp + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:18])
}

func isSigned(token, key, purpose string) bool {
	stamp, _, _ := strings.Cut(token, ".")
	until, err := strconv.ParseInt(stamp, 36, 64)
	return err == nil && time.Now().Unix() <= until && same(token, sign(key, purpose, until))
}

func same(a, b string) bool { return hmac.Equal([]byte(a), []byte(b)) }

// isForeign reports whether a browser says that another origin made a request, be it only a read.
func isForeign(r *http.Request) bool {
	site, origin := r.Header.Get("Sec-Fetch-Site"), r.Header.Get("Origin")
	return site != "" && site != "same-origin" && site != "none" || origin != "" && origin != "http://"+r.Host
}

type access struct{ secret, key string }

func newAccess(secret string) *access { return &access{secret, rand.Text()} }

func (a *access) signIn(r *http.Request) (any, error) {
	given, err := body[struct{ Secret string }](r)
	if text := strings.TrimSpace(given.Secret); err != nil || same(text, a.secret) || isSigned(text, a.secret, signingIn) {
		return object{"key": a.key}, err
	}
	return nil, refusal{http.StatusUnauthorized, diag.Errorf("that is not the secret, or the link is more than a day old")}
}

func (a *access) needsKey(handle answer) answer {
	return func(r *http.Request) (any, error) {
		if given := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); !same(given, a.key) && !same(given, a.secret) {
			return nil, refusal{http.StatusUnauthorized, diag.Errorf("sign in first").WithHint("`sengi serve --link` prints a link that does so.")}
		}
		return handle(r)
	}
}

// permit signs the address of one download, since a browser sends no key when it follows a link.
func (a *access) permit(r *http.Request) (any, error) {
	wanted, err := body[struct{ Address, Path string }](r)
	return object{"permit": sign(a.key, wanted.Address+" "+wanted.Path, time.Now().Add(permitLife).Unix())}, err
}

func (a *access) needsPermit(handle answer) answer {
	return func(r *http.Request) (any, error) {
		if query := r.URL.Query(); !isSigned(query.Get("permit"), a.key, r.URL.Path+" "+query.Get("path")) {
			return nil, refusal{http.StatusUnauthorized, diag.Errorf("this link has expired").WithHint("Ask for the download again in the console.")}
		}
		return handle(r)
	}
}
