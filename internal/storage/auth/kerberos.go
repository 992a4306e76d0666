package auth

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/config"
	"github.com/jcmturner/gokrb5/v8/credentials"
	"github.com/jcmturner/gokrb5/v8/keytab"

	"github.com/sengi-project/sengi/internal/diag"
)

// Source says where a user's Kerberos credentials are. A keytab comes before the ticket cache.
type Source struct {
	Config, TicketCache, Keytab string
	// Principal is the keytab's first, unless it is set.
	Principal string
}

// SourceFrom reads the variables that MIT's tools and Hadoop's client read.
func SourceFrom(getenv func(string) string) Source {
	return Source{
		Config:      cmp.Or(getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
		TicketCache: cmp.Or(getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid())),
		Keytab:      cmp.Or(getenv("KRB5KEYTAB"), getenv("KRB5_CLIENT_KTNAME")),
		Principal:   getenv("KRB5PRINCIPAL"),
	}
}

// Kerberos is a user who has logged in. To see a later kinit, log in again for each connection.
type Kerberos struct{ client *client.Client }

const loginHint = "Run kinit, or set KRB5KEYTAB to a keytab."

// Login reads the credentials. The caller must Close the result.
func Login(source Source) (*Kerberos, error) {
	text, err := os.ReadFile(source.Config)
	var settings *config.Config
	if err == nil {
		err = guarded(func() (err error) {
			settings, err = config.NewFromString(strings.TrimPrefix(string(text), "\uFEFF"))
			return err
		})
	}
	if _, harmless := errors.AsType[config.UnsupportedDirective](err); err != nil && !harmless {
		return nil, diag.Errorf("cannot read Kerberos's settings in %s: %w", source.Config, err).WithHint("Set KRB5_CONFIG to the cluster's krb5.conf.")
	}
	if source.Keytab != "" {
		return fromKeytab(strings.TrimPrefix(source.Keytab, "FILE:"), source.Principal, settings)
	}
	return fromCache(strings.TrimPrefix(source.TicketCache, "FILE:"), settings)
}

var errDamaged = errors.New("it is damaged, or not that kind of file")

// guarded runs one of gokrb5's parsers, which panic on short input.
func guarded(parse func() error) (err error) {
	defer func() {
		if recover() != nil {
			err = errDamaged
		}
	}()
	return parse()
}

func fromKeytab(file, principal string, settings *config.Config) (*Kerberos, error) {
	keys := keytab.New()
	data, err := os.ReadFile(file)
	// The parser's own messages quote the keys.
	if err == nil && (guarded(func() error { return keys.Unmarshal(data) }) != nil || len(keys.Entries) == 0) {
		err = errDamaged
	}
	if err != nil {
		return nil, diag.Errorf("cannot read the keytab %s: %w", file, err)
	}
	first := keys.Entries[0].Principal
	name, realm, _ := strings.Cut(cmp.Or(principal, strings.Join(first.Components, "/")), "@")
	realm = cmp.Or(realm, first.Realm)
	// Ask only for the kinds of key that the keytab has.
	var kinds []int32
	for _, kind := range settings.LibDefaults.DefaultTktEnctypeIDs {
		for _, entry := range keys.Entries {
			if entry.Key.KeyType == kind {
				kinds = append(kinds, kind)
				break
			}
		}
	}
	settings.LibDefaults.DefaultTktEnctypeIDs = kinds
	user := client.NewWithKeytab(name, realm, keys, settings, client.DisablePAFXFAST(true))
	if err := user.Login(); err != nil {
		return nil, diag.Errorf("cannot log in as %s@%s with %s: %w", name, realm, file, err)
	}
	return &Kerberos{user}, nil
}

func fromCache(file string, settings *config.Config) (*Kerberos, error) {
	if kind, _, found := strings.Cut(file, ":"); found && len(kind) > 1 && kind == strings.ToUpper(kind) {
		return nil, diag.New(diag.Unsupported, "a Kerberos ticket cache of the kind %s", kind).
			WithHint("Set KRB5CCNAME=FILE:/some/path, and run kinit again.")
	}
	var cache credentials.CCache
	var user *client.Client
	data, err := os.ReadFile(file)
	if err == nil {
		err = guarded(func() error { return cache.Unmarshal(slices.Clip(data)) })
	}
	if err == nil {
		user, err = client.NewFromCCache(&cache, settings, client.DisablePAFXFAST(true))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf("the cluster needs Kerberos, and there is no ticket in %s", file).WithHint(loginHint)
	} else if err != nil {
		return nil, diag.Errorf("cannot read the Kerberos ticket cache %s: %w", file, err).WithHint(loginHint)
	}
	for _, ticket := range cache.GetEntries() {
		if time.Now().Before(ticket.EndTime) {
			return &Kerberos{user}, nil
		}
	}
	return nil, diag.Errorf("the Kerberos ticket in %s has expired", file).WithHint(loginHint)
}

// Close stops the renewal of tickets. Mechanisms that have taken their first step go on working.
func (k *Kerberos) Close() { k.client.Destroy() }

// ServiceName turns a principal such as hdfs/_HOST@REALM into hdfs/host.
func ServiceName(principal, host string) string {
	name, _, _ := strings.Cut(principal, "@")
	if service, found := strings.CutSuffix(name, "/_HOST"); found {
		return service + "/" + strings.ToLower(host)
	}
	return name
}
