package check

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/session/jaqlsession"
)

// jaqlSurvey is the check of one session. Its visit is that of the script under way.
type jaqlSurvey struct {
	*visit
	// failed says that a statement may not have declared its variables.
	failed bool
}

// jaql takes scripts that share their variables.
func (v *visit) jaql(modulePath string, scripts ...Script) {
	var folders []string
	for folder := range strings.SplitSeq(modulePath, ":") {
		if name, ok := v.inside(v.dir, folder); ok && v.folders[name] && folder != "" {
			folders = append(folders, v.onHost(name))
		}
	}
	for _, script := range scripts {
		if f := v.find(v.dir, script.Path); f != nil {
			folders = append(folders, v.onHost(path.Dir(f.path)))
		}
	}
	s, quit := new(jaqlSurvey), false
	session := jaqlsession.New(jaqlsession.Options{
		Settings: v.Settings, Storage: v.storageFrom(v.dir), Stdout: io.Discard, Stderr: io.Discard, Results: io.Discard, SortFields: true,
		ModulePath: slices.Compact(append(folders, v.onHost(path.Dir(v.Path)), v.onHost(v.dir), v.folder)),
		ReadScript: func(name string) (*diag.Source, error) { return s.include(name, jaqlScript) },
	})
	for _, script := range scripts {
		v.withScript(script, jaqlScript, func(v *visit, source *diag.Source) {
			s.visit, s.failed = v, s.failed || isUnknown(source.Text)
			quit = quit || session.Rehearse(v.ctx, source, s)
		})
	}
}

// Problem is for jaql.Audience.
func (s *jaqlSurvey) Problem(err error) {
	switch problem := diag.From(err); {
	case strings.HasPrefix(problem.Message, "there is no module"):
		// It may be elsewhere on the path.
		s.at(problem.Position).unknown("%s in the repository", problem.Message)
	case strings.HasSuffix(problem.Message, " has no value yet"):
		s.at(problem.Position).unknown("%s", problem.Message)
	default:
		s.failUnless(s.failed && (strings.HasPrefix(problem.Message, "there is no variable") || isUnknown(problem.Position.Text)), err)
	}
	s.failed = true
}

// Path is for jaql.Audience.
func (s *jaqlSurvey) Path(location string, at diag.Position) { s.at(at).path(location) }
