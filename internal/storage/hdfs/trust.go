package hdfs

import (
	"bytes"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// trusted adds the certificates of ssl-client.xml's trust store to the system's. A client's machine may lack that store.
func (c *config) trusted() (*x509.CertPool, error) {
	pool, err := x509.SystemCertPool()
	if err != nil {
		pool = x509.NewCertPool()
	}
	const key = "ssl.client.truststore.location"
	store := c.get(key)
	if dir := c.site.Settings.HadoopConf; dir != "" {
		name := filepath.Join(dir, "ssl-client.xml")
		text, err := os.ReadFile(name)
		if err == nil {
			err = settings.ReadSite(name, bytes.NewReader(text), func(name, value string) {
				if name == key {
					store = strings.TrimSpace(value)
				}
			})
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	data, err := os.ReadFile(store)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf("cannot read the trust store: %w", err)
	}
	pool.AppendCertsFromPEM(data)
	for _, encoded := range jksCertificates(data) {
		if certificate, err := x509.ParseCertificate(encoded); err == nil {
			pool.AddCert(certificate)
		}
	}
	return pool, nil
}

// jksCertificates gives the trusted certificates in a key store of Java's older format, which keeps them in the clear.
func jksCertificates(data []byte) (all [][]byte) {
	const keyEntry, trustedEntry = 1, 2
	data, whole := bytes.CutPrefix(data, []byte("\xfe\xed\xfe\xed\x00\x00\x00\x02"))
	take := func(size uint64) (taken []byte) {
		if whole = whole && size <= uint64(len(data)); whole {
			taken, data = data[:size], data[size:]
		}
		return taken
	}
	number := func(width uint64) uint64 {
		var padded [8]byte
		copy(padded[8-width:], take(width))
		return binary.BigEndian.Uint64(padded[:])
	}
	certificate := func() []byte {
		take(number(2)) // Its type.
		return take(number(4))
	}
	for left := number(4); left > 0 && whole; left-- {
		kind := number(4)
		take(number(2) + 8) // Its alias and date.
		if kind == keyEntry {
			take(number(4))
			for chain := number(4); chain > 0 && whole; chain-- {
				certificate()
			}
		} else if encoded := certificate(); whole && kind == trustedEntry {
			all = append(all, encoded)
		}
	}
	return all
}
