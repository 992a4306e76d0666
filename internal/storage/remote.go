package storage

import (
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// Remote is a real cluster or bucket. Its entries' URIs start with its Site's Root, and its errors are PathErrors.
// ByRename makes one of a file system that can rename.
type Remote interface {
	FileSystem
	io.Closer
	// Staging touches nothing. Any process may ask for the same stage.
	Staging(stage Stage) RemoteStaging
}

// Site is what a Driver is told.
type Site struct {
	// Root is the scheme and authority as the settings spell them.
	Root     string
	Settings *settings.Settings
	Notices  io.Writer
	// Property gives a value that the job has set, such as a key for S3, or "".
	Property func(name string) string

	run    *run
	shadow bool
}

// Driver opens the remotes of some schemes, when a path first leads there.
type Driver struct {
	Schemes []string
	Open    func(site Site) (Remote, error)
}

// Drivers is all that a Namespace can reach beyond the two disks.
type Drivers struct {
	Remote []Driver
	// Shadow joins a remote, which it can only read, to the whole sandbox. It need close neither.
	Shadow func(site Site, remote Reader, sandbox Sandbox) (Remote, error)
}

// Sandbox is the sandbox as a shadow mount sees it.
type Sandbox interface {
	FileSystem
	Renamer
}

// remotes holds what is open.
type remotes struct {
	drivers Drivers
	mutex   sync.Mutex
	open    map[string]*openRemote
	// properties are those of Configure.
	properties sync.Map
}

type openRemote struct {
	Remote
	site Site
	// behind is the real store, if Remote is its shadow.
	behind Remote
}

// Reach lets a new Namespace open the clusters and buckets that its settings name, and returns it.
func (n *Namespace) Reach(drivers Drivers) *Namespace {
	n.remotes.drivers = drivers
	return n
}

// Configure hears of a Hadoop property that a job sets, which a driver may ask for. It holds for all views.
func (n *Namespace) Configure(name, value string) {
	if strings.HasPrefix(name, "fs.s3") || name == "dfs.replication" || name == "dfs.blocksize" || name == "dfs.block.size" || name == "fs.permissions.umask-mode" {
		n.remotes.properties.Store(name, value)
	}
}

// Access is that of the settings, with what the job has set since.
func (n *Namespace) Access() (settings.Access, error) {
	access, err := n.settings.Access()
	for name, value := range n.remotes.properties.Range {
		name, _ := name.(string)
		// Only the settings can name a server.
		if value, _ := value.(string); value != "" && access.Properties != nil && !strings.HasSuffix(name, ".endpoint") && !strings.Contains(name, ".proxy.") {
			access.Properties[name] = value
		}
	}
	return access, err
}

// IsSandbox reports whether a qualified URI lies in the sandbox.
func IsSandbox(uri string) bool { return Contains(SandboxRoot, uri) }

// IsRemote reports whether a qualified URI lies on a real cluster or bucket, shadowed or not.
func IsRemote(uri string) bool { return !IsLocal(uri) && !IsSandbox(uri) }

// IsS3 reports whether a qualified URI lies in a bucket.
func IsS3(uri string) bool { return settings.IsS3(parseLocation(uri).scheme) }

// RootOf is a URI's scheme and authority. Qualified URIs on one file system have the same.
func RootOf(uri string) string { return parseLocation(uri).root() }

// IsShadowed reports whether a qualified URI lies under a shadow mount.
func (n *Namespace) IsShadowed(uri string) bool {
	remote, _ := n.remoteNamed(parseLocation(uri))
	return remote.Shadow
}

// Identity is equal for all spellings of one root.
func Identity(root string) string { return parseLocation(root).identity() }

func (l location) identity() string {
	if settings.IsS3(l.scheme) {
		return "s3://" + l.authority
	}
	usualPort := ":8020"
	switch l.scheme {
	case "webhdfs":
		usualPort = ":9870"
	case "swebhdfs":
		usualPort = ":9871"
	}
	return l.scheme + "://" + strings.TrimSuffix(strings.ToLower(l.authority), usualPort)
}

// remoteNamed finds the setting that covers at, and gives it at's qualified root. Whatever any shadow covers is shadowed.
func (s *stores) remoteNamed(at location) (found settings.Remote, ok bool) {
	if len(s.settings.Remotes) == 0 || at.authority == "" || at.root() == SandboxRoot || strings.ContainsAny(at.authority, "@*") {
		return found, false
	}
	for _, remote := range s.settings.Remotes {
		named := parseLocation(remote.Root)
		if named.authority == "*" && !strings.Contains(at.authority, ":") {
			named.authority = at.authority
		}
		if named.identity() == at.identity() {
			found, ok = settings.Remote{Root: cmp.Or(found.Root, named.root()), Shadow: found.Shadow || remote.Shadow}, true
		}
	}
	return found, ok
}

// unnamed is the error for a cluster or bucket that the settings do not list.
func (s *stores) unnamed(at location) error {
	if shown := at.withoutPassword(); shown != at.root()+at.path || strings.Contains(at.authority, "@") {
		return diag.Errorf("%s holds a login", shown).
			WithHint("Take it out of the path. For S3, set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
	}
	if at.authority == "" {
		return diag.Errorf("%s%s names no host or bucket", at.root(), at.path)
	}
	return diag.Errorf("sengi's settings do not name %s, in %s%s", at.root(), at.root(), at.path).
		WithHint("To use it, set SENGI_REMOTE=%s. To read it and write to the sandbox, set SENGI_SHADOW=%[1]s.\n"+
			"Or map it to a local folder under [mounts] in %s.", at.root(), s.settings.Home.Config())
}

func (s *stores) remoteAt(uri string) (*openRemote, error) {
	at := parseLocation(uri)
	named, ok := s.remoteNamed(at)
	if !ok {
		return nil, s.unnamed(at)
	}
	all := &s.remotes
	all.mutex.Lock()
	defer all.mutex.Unlock()
	if open := all.open[named.Root]; open != nil {
		return open, nil
	}
	open, err := s.connect(named)
	if err != nil {
		return nil, err
	}
	if all.open == nil {
		all.open = map[string]*openRemote{}
	}
	all.open[named.Root] = open
	return open, nil
}

func (s *stores) connect(named settings.Remote) (*openRemote, error) {
	site := Site{Root: named.Root, Settings: s.settings, Notices: s.notices, run: &s.run, shadow: named.Shadow}
	site.Property = func(name string) string {
		value, _ := s.remotes.properties.Load(name)
		text, _ := value.(string)
		return text
	}
	scheme, drivers := parseLocation(named.Root).scheme, s.remotes.drivers
	var open func(Site) (Remote, error)
	for _, driver := range drivers.Remote {
		for _, known := range driver.Schemes {
			if known == scheme {
				open = driver.Open
			}
		}
	}
	if open == nil || named.Shadow && drivers.Shadow == nil {
		return nil, diag.New(diag.Unsupported, "reaching %s from here", named.Root)
	}
	remote, err := open(site)
	if err != nil || !named.Shadow {
		return &openRemote{Remote: remote, site: site}, err
	}
	sandbox, err := s.openSandbox()
	var shadow Remote
	if err == nil {
		shadow, err = drivers.Shadow(site, struct{ Reader }{remote}, sandbox)
	}
	if err != nil {
		return nil, errors.Join(err, remote.Close())
	}
	return &openRemote{Remote: shadow, site: site, behind: remote}, nil
}

func (all *remotes) close() (err error) {
	all.mutex.Lock()
	defer all.mutex.Unlock()
	for _, open := range all.open {
		if err = errors.Join(err, open.Close()); open.behind != nil {
			err = errors.Join(err, open.behind.Close())
		}
	}
	all.open = nil
	return err
}

// Ability gives the driver's own value for the remote that holds name, if that is a T, and name's path there.
// It is how a tool reaches what only some file systems have.
func Ability[T any](n *Namespace, name string) (ability T, path string, ok bool) {
	store, path, err := n.locate(name)
	open, isRemote := store.(*openRemote)
	if err != nil || !isRemote {
		return ability, path, false
	}
	if wrapper, wraps := open.Remote.(*renaming); wraps {
		ability, ok = wrapper.Renamer.(T)
	} else {
		ability, ok = open.Remote.(T)
	}
	return ability, path, ok
}

// AttributesOf is Attributes for an entry at hand, which some remotes can answer without a request.
func (n *Namespace) AttributesOf(entry Entry) (Attributes, error) {
	if IsRemote(entry.URI) {
		if knows, _, ok := Ability[interface{ AttributesOf(Entry) Attributes }](n, entry.URI); ok {
			return knows.AttributesOf(entry), nil
		}
	}
	return n.Attributes(entry.URI)
}

// Measurer is a remote that knows its capacity, in bytes.
type Measurer interface {
	Space() (total, free int64, err error)
}
