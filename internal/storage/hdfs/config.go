package hdfs

import (
	"cmp"
	"io/fs"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/auth"
)

// config is the cluster's client settings, and who the user is.
type config struct {
	site              storage.Site
	scheme, authority string
	properties        map[string]string

	kerberos bool
	// proxyUser is whom the user acts for, or "".
	proxyUser string
	// dataProtection is 0 if datanodes ask for no SASL.
	rpcProtection, dataProtection auth.Protection
	rpcTimeout, dataTimeout       time.Duration
	// retryWindow paces the search for a block that no datanode would give.
	retryWindow time.Duration
}

// connectTimeout is the default of ipc.client.connect.timeout.
const connectTimeout = 20 * time.Second

func loadConfig(site storage.Site) (*config, error) {
	properties, err := site.Settings.HadoopProperties()
	if err != nil {
		return nil, err
	}
	c := &config{site: site, properties: properties, proxyUser: site.Settings.Getenv("HADOOP_PROXY_USER")}
	c.scheme, c.authority, _ = strings.Cut(site.Root, "://")
	switch method := strings.ToLower(c.get("hadoop.security.authentication")); method {
	case "kerberos":
		c.kerberos = true
	case "", "simple":
	default:
		return nil, diag.New(diag.Unsupported, "hadoop.security.authentication=%s", method)
	}
	if c.rpcProtection, err = c.protection("hadoop.rpc.protection", auth.Authentication); err != nil {
		return nil, err
	}
	if c.dataProtection, err = c.protection("dfs.data.transfer.protection", 0); err != nil {
		return nil, err
	}
	c.rpcTimeout = c.millis("ipc.client.rpc-timeout.ms", 120_000)
	c.dataTimeout = c.millis("dfs.client.socket-timeout", 60_000)
	c.retryWindow = c.millis("dfs.client.retry.window.base", 3000)
	return c, nil
}

// get prefers what the job has set.
func (c *config) get(name string) string { return cmp.Or(c.site.Property(name), c.properties[name]) }

func (c *config) flag(name string) bool { return strings.EqualFold(c.get(name), "true") }

// tuning reads a positive number that changes no result.
func (c *config) tuning(name string, usual int) int {
	if number, err := strconv.Atoi(c.get(name)); err == nil && number > 0 {
		return number
	}
	return usual
}

func (c *config) millis(name string, usual int) time.Duration {
	return time.Duration(c.tuning(name, usual)) * time.Millisecond
}

func (c *config) protection(name string, usual auth.Protection) (auth.Protection, error) {
	if c.get(name) == "" {
		return usual, nil
	}
	set, err := auth.ParseProtection(c.get(name))
	if err != nil {
		return 0, diag.Errorf("in %s, %w", name, err)
	}
	return set, nil
}

// size reads a number such as 128m from the first of names that is set, or gives 0.
func (c *config) size(names ...string) (int64, error) {
	for _, name := range names {
		text := strings.ToLower(c.get(name))
		if text == "" {
			continue
		}
		number, ok := settings.ParseBytes(text)
		if !ok || number <= 0 {
			return 0, diag.Errorf("%s must be a positive number, not %q", name, text)
		}
		return number, nil
	}
	return 0, nil
}

// umask reads a mask such as 027, or what it leaves, such as u=rwx,g=rx,o=.
func (c *config) umask() (fs.FileMode, error) {
	const name = "fs.permissions.umask-mode"
	text := cmp.Or(c.get(name), "022")
	if mask, err := strconv.ParseUint(text, 8, 9); err == nil {
		return fs.FileMode(mask), nil
	}
	mask := fs.ModePerm
	for clause := range strings.SplitSeq(text, ",") {
		who, allowed, found := strings.Cut(strings.TrimSpace(clause), "=")
		if !found || strings.Trim(who, "ugoa") != "" || strings.Trim(allowed, "rwx") != "" {
			return 0, diag.Errorf("%s must be like 022 or u=rwx,g=rx,o=rx, not %q", name, text)
		}
		for bit := range 9 {
			if (who == "" || strings.ContainsAny(who, "a"+"ogu"[bit/3:][:1])) && strings.Contains(allowed, "xwr"[bit%3:][:1]) {
				mask &^= 1 << bit
			}
		}
	}
	return mask, nil
}

// layout is how new files are made. What is 0 is left to the namenode.
type layout struct {
	umask                  fs.FileMode
	replication, blockSize int64
}

func (c *config) layout() (l layout, err error) {
	if l.umask, err = c.umask(); err != nil {
		return l, err
	}
	if l.replication, err = c.size("dfs.replication"); err != nil {
		return l, err
	}
	l.blockSize, err = c.size("dfs.blocksize", "dfs.block.size")
	return l, err
}

// addresses lists the namenodes behind the authority, which is a name service or a host. Kind is rpc, http or https.
func (c *config) addresses(kind, usualPort string) (found []string, err error) {
	key := "dfs.namenode." + kind + "-address." + c.authority
	for id := range strings.FieldsSeq(strings.ReplaceAll(c.properties["dfs.ha.namenodes."+c.authority], ",", " ")) {
		if c.properties[key+"."+id] == "" {
			return nil, diag.Errorf("hdfs-site.xml lists the namenode %s of %s, but lacks %s.%[1]s", id, c.authority, key)
		}
		found = append(found, c.properties[key+"."+id])
	}
	if found == nil {
		found = []string{cmp.Or(c.properties[key], c.authority)}
	}
	for i, address := range found {
		// Hadoop takes a URI here too.
		if root, _ := storage.Split(address); strings.Contains(root, "://") {
			_, found[i], _ = strings.Cut(root, "://")
		}
		if _, _, err := net.SplitHostPort(found[i]); err != nil {
			found[i] += ":" + usualPort
		}
	}
	return found, nil
}

func (c *config) login() (*auth.Kerberos, error) {
	return auth.Login(auth.SourceFrom(c.site.Settings.Getenv))
}

func hostOf(address string) string {
	host, _, _ := net.SplitHostPort(address)
	return host
}
