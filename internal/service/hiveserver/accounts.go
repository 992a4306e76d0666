package hiveserver

import (
	"cmp"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/textfile"
)

const (
	usersFormat = 1
	// hashRounds is what OWASP advises for PBKDF2 with SHA-256.
	hashRounds    = 600_000
	leastPassword = 8
)

// Account is a named user's. Its password is kept only as a hash.
type Account struct {
	Salt     string `json:"salt"`
	Rounds   int    `json:"rounds"`
	Hash     string `json:"pbkdf2_sha256"`
	ReadOnly bool   `json:"read_only"`
}

func (a Account) hash(password string) (string, error) {
	key, err := pbkdf2.Key(sha256.New, password, []byte(a.Salt), a.Rounds, sha256.Size)
	return hex.EncodeToString(key), err
}

type usersFile struct {
	Format int                `json:"format"`
	Users  map[string]Account `json:"users"`
}

// Users reads a home's accounts.
func Users(home settings.Home) (map[string]Account, error) {
	file := usersFile{Users: map[string]Account{}}
	text, err := os.ReadFile(home.Accounts())
	if errors.Is(err, fs.ErrNotExist) {
		return file.Users, nil
	} else if err != nil {
		return nil, err
	}
	edited, err := textfile.Decode(home.Accounts(), text)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(edited))
	// A misspelt read_only must not give a user more rights.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil || file.Format != usersFormat || file.Users == nil {
		return nil, diag.Errorf("%s is damaged, or is from a newer sengi", home.Accounts()).WithHint("Restore it, or delete it and add the users again.")
	}
	return file.Users, nil
}

// AddUser makes an account, or replaces it.
func AddUser(home settings.Home, name, password string, readOnly bool) (err error) {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._@-"
	if name == "" || strings.Trim(name, allowed) != "" || name[0] == '.' || name[0] == '-' {
		return diag.Errorf("%q cannot be a user's name", name).WithHint("Use letters, digits and . _ @ -")
	} else if len(password) < leastPassword || strings.ContainsRune(password, 0) {
		return diag.Errorf("a password needs at least %d characters, none of them NUL", leastPassword)
	}
	account := Account{Salt: rand.Text(), Rounds: hashRounds, ReadOnly: readOnly}
	if account.Hash, err = account.hash(password); err != nil {
		return err
	}
	return changeUsers(home, func(users map[string]Account) error {
		users[name] = account
		return nil
	})
}

// RemoveUser deletes an account. A running server refuses its next call.
func RemoveUser(home settings.Home, name string) error {
	return changeUsers(home, func(users map[string]Account) error {
		if _, exists := users[name]; !exists {
			return diag.Errorf("there is no user %s", name).WithHint("`hiveserver2 --users` lists them.")
		}
		delete(users, name)
		return nil
	})
}

func changeUsers(home settings.Home, change func(map[string]Account) error) error {
	dir, err := home.MakeSystem()
	if err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, "hiveserver-users.lock"))
	if err := lock.Lock(); err != nil {
		return home.Unusable(err)
	}
	defer lock.Close()
	users, err := Users(home)
	if err == nil {
		err = change(users)
	}
	if err != nil {
		return err
	}
	return storage.ReplaceFile(home.Accounts(), filepath.Join(dir, "hiveserver-users.new"), func(file *os.File) error {
		encoder := json.NewEncoder(file)
		encoder.SetIndent("", "  ")
		return encoder.Encode(usersFile{usersFormat, users})
	})
}

// login is an account as it was when its password was checked. That of the home's secret has no name.
type login struct {
	name string
	Account
}

// caller is the other end of a connection.
type caller struct {
	login
	isKnown bool
	address string
}

// errDenied starts as HiveServer2's does.
var errDenied = errors.New("Error validating the login: the name or the password is wrong. `sengi serve --secret` prints the password of the server's owner") //nolint:staticcheck // Clients show it as it is.

// accounts checks passwords. It follows changes to the file of users.
type accounts struct {
	home   settings.Home
	secret string

	mutex sync.Mutex
	file  fs.FileInfo
	users map[string]Account
	// proven spares the slow hash for a password that has passed it, since HTTP sends one with every call.
	proven map[Account][sha256.Size]byte
	// hashing keeps guesses to one processor.
	hashing sync.Mutex
}

func openAccounts(home settings.Home) (*accounts, error) {
	secret, err := daemon.Secret(home)
	_, damage := Users(home)
	return &accounts{home: home, secret: secret, proven: map[Account][sha256.Size]byte{}}, cmp.Or(err, damage)
}

// find takes a file that cannot be read to have no users.
func (a *accounts) find(name string) (account Account, exists, anyExist bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	now, err := os.Stat(a.home.Accounts())
	if err != nil {
		a.file, a.users = nil, nil
	} else if a.file == nil || !os.SameFile(a.file, now) || !a.file.ModTime().Equal(now.ModTime()) || a.file.Size() != now.Size() {
		if a.users, err = Users(a.home); err == nil {
			a.file = now
		}
	}
	account, exists = a.users[name]
	return account, exists, len(a.users) > 0
}

func (a *accounts) stillHolds(l login) bool {
	if l.name == "" {
		return true
	}
	account, exists, _ := a.find(l.name)
	return exists && account == l.Account
}

// check takes the home's secret with any name. If it fails, the login has a name only if that is an account's: what else was sent may be a password.
func (a *accounts) check(name, password string) (_ login, ok bool) {
	if subtle.ConstantTimeCompare([]byte(password), []byte(a.secret)) == 1 {
		return login{}, true
	}
	account, exists, anyExist := a.find(name)
	if !anyExist {
		return login{}, false
	} else if !exists || name == "" {
		// It takes as long as for a user who exists.
		name, account = "", Account{Salt: a.secret, Rounds: hashRounds}
	}
	quick := sha256.Sum256([]byte(account.Salt + password))
	a.mutex.Lock()
	proof, isProven := a.proven[account]
	a.mutex.Unlock()
	if isProven && subtle.ConstantTimeCompare(proof[:], quick[:]) == 1 {
		return login{name, account}, true
	}
	a.hashing.Lock()
	hash, err := account.hash(password)
	a.hashing.Unlock()
	if ok = err == nil && name != "" && subtle.ConstantTimeCompare([]byte(hash), []byte(account.Hash)) == 1; ok {
		a.mutex.Lock()
		defer a.mutex.Unlock()
		a.proven[account] = quick
	}
	return login{name, account}, ok
}

// logIn gives a caller its login, or records that it was refused.
func (s *server) logIn(from *caller, name, password string) error {
	checked, ok := s.accounts.check(name, password)
	if !ok {
		fmt.Fprintf(s.Log, "%s: refused the password from %s\n", Name, from.address)
		s.note(s.audit.write(event{Event: "denied", User: checked.name, Client: from.address}))
		return errDenied
	}
	from.login, from.isKnown = checked, true
	return nil
}
