package settings

import (
	"cmp"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// Remote is a real cluster or bucket that the settings name. No other is ever contacted.
type Remote struct {
	// Root is a scheme and an authority, such as hdfs://namenode:8020. The bucket "*" is any bucket.
	Root string
	// Shadow sends every write and delete to the sandbox.
	Shadow bool `json:",omitempty"`
}

// IsS3 reports whether a scheme is one of the three names for S3.
func IsS3(scheme string) bool { return scheme == "s3a" || scheme == "s3n" || scheme == "s3" }

func (s *Settings) addRemotes(list string, shadow bool) error {
	const form = "List roots such as hdfs://namenode:8020, webhdfs://namenode:9870 or s3a://bucket."
	for root := range strings.FieldsSeq(strings.ReplaceAll(list, ",", " ")) {
		scheme, authority, _ := strings.Cut(strings.TrimRight(root, "/"), "://")
		switch scheme = strings.ToLower(scheme); {
		case strings.Contains(root, "@"):
			return diag.Errorf("the name of a cluster or bucket may not hold a login, since settings are shown").WithHint(form)
		case authority == "" || strings.Contains(authority, "/") || strings.Contains(authority, "*") && (authority != "*" || !IsS3(scheme)):
			return diag.Errorf("%q is not the root of a cluster or bucket", root).WithHint(form)
		case !IsS3(scheme) && !slices.Contains([]string{"hdfs", "webhdfs", "swebhdfs"}, scheme):
			return diag.New(diag.Unsupported, "the %s file system", scheme).WithHint(form)
		case scheme == "hdfs" && strings.EqualFold(authority, "sandbox"):
			return diag.Errorf("hdfs://sandbox is the name of sengi's own sandbox").WithHint("Give the cluster's port too.")
		}
		s.Remotes = append(s.Remotes, Remote{Root: scheme + "://" + authority, Shadow: shadow})
	}
	return nil
}

func (s *Settings) setHadoopConf(value string) error {
	if s.HadoopConf = value; value != "" && !filepath.IsAbs(value) {
		return diag.Errorf("Hadoop's conf folder must be named by its full path, not as %q", value)
	}
	return nil
}

func (s *Settings) setS3Endpoint(value string) error {
	if s.S3Endpoint = value; value == "" {
		return nil
	}
	if server, err := url.Parse(value); err != nil || server.Scheme != "http" && server.Scheme != "https" || server.Host == "" || server.User != nil {
		return diag.Errorf("the setting s3_endpoint must be a URL with no login in it").WithHint("For example: https://storage.example.com:9000")
	}
	return nil
}

// Getenv reads the environment that the settings came from.
func (s *Settings) Getenv(name string) string {
	if value, ok := s.handed.Variables[name]; ok || s.getenv == nil {
		return value
	}
	return s.getenv(name)
}

// HadoopProperties reads core-site.xml and hdfs-site.xml in HadoopConf, and expands ${name} and ${env.NAME}.
// The result belongs to the caller, and may hold secrets.
func (s *Settings) HadoopProperties() (map[string]string, error) {
	written := map[string]string{}
	if s.HadoopConf == "" {
		maps.Copy(written, s.handed.Properties)
		return written, nil
	}
	found, sites := false, newSiteReader(s.HadoopConf, func(name, value string) { written[name] = strings.TrimSpace(value) })
	for _, name := range []string{"core-site.xml", "hdfs-site.xml"} {
		exists, err := sites.read(name, 0)
		if found = found || exists; err != nil {
			return nil, err
		}
	}
	if !found {
		return nil, diag.Errorf("%s holds neither core-site.xml nor hdfs-site.xml", s.HadoopConf).WithHint("Correct the setting hadoop_conf.")
	}
	expanded := make(map[string]string, len(written))
	for name, value := range written {
		expanded[name] = s.expand(value, written)
	}
	return expanded, nil
}

// expand stops at the first name that has no value, and after 20 steps, as Hadoop's Configuration does.
func (s *Settings) expand(value string, properties map[string]string) string {
	for range 20 {
		before, rest, _ := strings.Cut(value, "${")
		name, after, closed := strings.Cut(rest, "}")
		meaning, known := properties[name]
		if variable, ok := strings.CutPrefix(name, "env."); ok {
			variable, fallback, hasFallback := strings.Cut(variable, "-")
			meaning = cmp.Or(s.Getenv(strings.TrimSuffix(variable, ":")), fallback)
			known = meaning != "" || hasFallback
		} else if name == "user.name" && !known {
			meaning, known = s.Login, true
		}
		if !closed || !known {
			break
		}
		value = before + meaning + after
	}
	return value
}

// Access is what a task in another process needs to open the same storage. It is plain data for JSON.
// It may hold secrets: keep it off command lines and out of logs.
type Access struct {
	Home                  Home
	FS, User, S3Endpoint  string
	Remotes               []Remote
	Mounts                []Mount
	Properties, Variables map[string]string
}

// Access gathers what WithAccess needs.
func (s *Settings) Access() (Access, error) {
	access := Access{Home: s.Home, FS: s.FS, User: s.User, S3Endpoint: s.S3Endpoint, Remotes: s.Remotes, Mounts: s.Mounts}
	if len(s.Remotes) == 0 {
		return access, nil
	}
	access.Variables = map[string]string{}
	if slices.ContainsFunc(s.Remotes, func(remote Remote) bool { return strings.HasPrefix(remote.Root, "s3") }) {
		for name := range strings.FieldsSeq("AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_REGION AWS_DEFAULT_REGION AWS_ENDPOINT_URL AWS_ENDPOINT_URL_S3 AWS_EC2_METADATA_DISABLED") {
			if value := s.Getenv(name); value != "" {
				access.Variables[name] = value
			}
		}
	}
	var err error
	access.Properties, err = s.HadoopProperties()
	return access, err
}

// WithAccess returns a copy of a task's settings that reaches the storage of the job. The job's home, and so its
// sandbox, is used only on a machine that has it.
func (s *Settings) WithAccess(access Access) *Settings {
	task := *s
	task.FS, task.User, task.S3Endpoint, task.Remotes, task.Mounts = access.FS, access.User, access.S3Endpoint, access.Remotes, access.Mounts
	task.HadoopConf, task.handed = "", access
	if _, err := os.Stat(string(access.Home)); err == nil {
		task.Home = access.Home
	}
	return &task
}
