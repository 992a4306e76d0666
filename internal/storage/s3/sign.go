package s3

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

func hashOf(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// escape leaves only what RFC 3986 calls unreserved.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func escapePath(path string) string { return strings.ReplaceAll(escape(path), "%2F", "/") }

func canonicalQuery(query map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(query)) {
		pairs = append(pairs, escape(name)+"="+escape(query[name]))
	}
	return strings.Join(pairs, "&")
}

// sign adds Signature Version 4 to a request whose path and query are in canonical form. It covers all the headers so far.
func (k keys) sign(request *http.Request, service, region, bodyHash string, now time.Time) {
	if k.anonymous {
		return
	}
	stamp := now.UTC().Format("20060102T150405Z")
	request.Header.Set("X-Amz-Date", stamp)
	request.Header.Set("X-Amz-Content-Sha256", bodyHash)
	if k.token != "" {
		request.Header.Set("X-Amz-Security-Token", k.token)
	}
	values := map[string]string{"host": request.URL.Host}
	for name := range request.Header {
		values[strings.ToLower(name)] = strings.Join(strings.Fields(request.Header.Get(name)), " ")
	}
	names := slices.Sorted(maps.Keys(values))
	lines := []string{request.Method, request.URL.EscapedPath(), request.URL.RawQuery}
	for _, name := range names {
		lines = append(lines, name+":"+values[name])
	}
	signed, scope := strings.Join(names, ";"), []string{stamp[:8], region, service, "aws4_request"}
	canonical := strings.Join(append(lines, "", signed, bodyHash), "\n")
	signature := []byte("AWS4" + k.secret)
	for _, text := range append(scope, "AWS4-HMAC-SHA256\n"+stamp+"\n"+strings.Join(scope, "/")+"\n"+hashOf([]byte(canonical))) {
		mac := hmac.New(sha256.New, signature)
		mac.Write([]byte(text))
		signature = mac.Sum(nil)
	}
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+k.id+"/"+strings.Join(scope, "/")+
		", SignedHeaders="+signed+", Signature="+hex.EncodeToString(signature))
}
