// Package console is the web console: a page, which is embedded as it is written, and the JSON API behind it.
//
//	access, answer                  who may ask, and the form of answers
//	runs, shells, complete          scripts: their lives, the three languages, and the editor's suggestions
//	archive                         the history on disk
//	results, export, spreadsheet    the rows that scripts give, and their downloads
//	files, tables, oozie, status    the other pages
//	web/                            the page. main.js maps its files
package console

import (
	"context"
	"embed"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/sengi-project/sengi/internal/daemon"
	"github.com/sengi-project/sengi/internal/memory"
	"github.com/sengi-project/sengi/internal/settings"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/storage/drivers"
)

// Name is the service's, and its port's.
const Name = "console"

const usualPort = 7843

//go:embed web
var web embed.FS

// policy lets the page load only its own files, and makes the browser refuse to turn any string into markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

// maxReaders is how many requests may list folders, open files or bind scripts at once. The others wait.
const maxReaders = 4

type server struct {
	settings *settings.Settings
	shells   Shells
	files    *storage.Namespace
	access   *access
	runs     *runs
	readers  chan struct{}
}

// Service is the console. It calls shells once it starts.
func Service(shells func() Shells) daemon.Service {
	return daemon.Service{Name: Name, Summary: "The web console: an editor, files, tables and jobs", Run: func(ctx context.Context, host *daemon.Host) error {
		secret, err := daemon.Secret(host.Settings.Home)
		if err != nil {
			return err
		}
		past, err := host.Settings.Home.MakeSystem("history", Name)
		if err != nil {
			return err
		}
		s := &server{settings: host.Settings, shells: shells(), access: newAccess(secret), readers: make(chan struct{}, maxReaders)}
		s.files = s.newStorage(host.Log)
		defer s.files.Close()
		s.runs = newRuns(memory.WithPool(ctx, host.Memory), s.files.ScratchDir, archive{past, host.Log})
		defer s.runs.close()
		listener, err := host.Listen(Name, usualPort)
		if err != nil {
			return err
		}
		if err := host.Ready(); err != nil {
			return err
		}
		return daemon.ServeHTTP(ctx, listener, s.routes())
	}}
}

func (s *server) newStorage(notices io.Writer) *storage.Namespace {
	return storage.New(s.settings, s.shells.Dir, notices).Reach(drivers.All())
}

func (s *server) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /", servePage)
	routes.Handle("POST /api/sign-in", answer(s.access.signIn))
	for pattern, handle := range map[string]answer{
		"POST /api/permit": s.access.permit, "GET /api/languages": keywords, "POST /api/complete": s.queued(s.complete),
		"POST /api/runs": s.startRun, "GET /api/runs/{run}": s.runs.show, "POST /api/runs/{run}/cancel": s.runs.cancel,
		"GET /api/runs/{run}/results/{result}": s.queued(s.runs.rows),
		"GET /api/files":                       s.queued(s.showPath), "PUT /api/files": s.upload, "DELETE /api/files": s.remove, "POST /api/folders": s.makeFolder,
		"GET /api/tables": s.queued(s.listTables), "GET /api/tables/{database}/{table}": s.queued(s.showTable),
		"GET /api/jobs": s.listJobs, "GET /api/status": s.status,
		"GET /api/oozie": s.listWorkflows, "GET /api/oozie/{job}": s.showWorkflow, "GET /api/oozie/{job}/log": s.queued(s.workflowLog),
		"POST /api/oozie/{job}/{verb}": s.steerWorkflow,
	} {
		routes.Handle(pattern, s.access.needsKey(handle))
	}
	routes.Handle("GET /download/file", s.access.needsPermit(s.downloadFile))
	routes.Handle("GET /download/{run}/{result}/{format}", s.access.needsPermit(s.runs.download))
	return daemon.LocalOnly(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Content-Security-Policy": policy, "Referrer-Policy": "same-origin", "Cache-Control": "no-store",
			"Cross-Origin-Resource-Policy": "same-origin", "Cross-Origin-Opener-Policy": "same-origin",
		} {
			w.Header().Set(name, value)
		}
		if r.URL.Path != "/" && isForeign(r) {
			http.Error(w, "The console answers only its own page.", http.StatusForbidden)
			return
		}
		routes.ServeHTTP(w, r)
	}))
}

// queued holds a request back while maxReaders others run.
func (s *server) queued(handle answer) answer {
	return func(r *http.Request) (any, error) {
		select {
		case s.readers <- struct{}{}:
			defer func() { <-s.readers }()
			return handle(r)
		case <-r.Context().Done():
			return nil, r.Context().Err()
		}
	}
}

// servePage names the types itself, since those of package mime come from the machine's own tables.
func servePage(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if name == "" {
		name = "index.html"
	}
	content, err := fs.ReadFile(web, "web/"+name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	kind := map[string]string{".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}[path.Ext(name)]
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	// It fails only if the browser has gone.
	_, _ = w.Write(content)
}
