package oozie

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/storage"
	"github.com/sengi-project/sengi/internal/tool/oozie"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/jobs"
	"github.com/sengi-project/sengi/internal/tool/oozie/workflow"
)

type api struct {
	*oozie.Manager
	files *storage.Namespace
}

// An answer is sent as JSON, unless it is nil or a document. One that is created has status 201.
type (
	object   = map[string]any
	created  object
	document struct{ kind, text string }
)

type request struct {
	*http.Request
	params url.Values
	view
}

func (a api) routes() http.Handler {
	routes := http.NewServeMux()
	routes.Handle("GET /oozie/versions", answer(func(*request) (any, error) { return []int{1, 2}, nil }))
	for _, version := range []string{"v1", "v2"} {
		for pattern, handle := range map[string]answer{
			"GET admin/{resource}": admin, "POST validate": a.validate,
			"POST jobs": a.submit, "GET jobs": a.list, "PUT jobs": a.changeMany,
			"GET job/{id}": a.show, "PUT job/{id}": a.change,
		} {
			routes.Handle(strings.Replace(pattern, " ", " /oozie/"+version+"/", 1), handle)
		}
	}
	// Hadoop's clients begin by asking whether they must log in.
	routes.HandleFunc("OPTIONS /oozie/", func(http.ResponseWriter, *http.Request) {})
	return routes
}

type answer func(*request) (any, error)

func (handle answer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	result, err := handle.call(r)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	status := http.StatusOK
	if _, isNew := result.(created); isNew {
		status = http.StatusCreated
	}
	if err != nil {
		code, message := oozie.Explain(err, "E0307")
		w.Header().Set("oozie-error-code", code)
		w.Header().Set("oozie-error-message", message[:min(len(message), 2000)])
		status = http.StatusBadRequest
		if diag.From(err).Kind == diag.Bug {
			status = http.StatusInternalServerError
		}
		result = object{"httpStatusCode": status, "errorMessage": message}
	}
	// A write fails only if the client has gone.
	switch result := result.(type) {
	case nil:
	case document:
		w.Header().Set("Content-Type", result.kind+";charset=UTF-8")
		w.Header().Set("Content-Security-Policy", "sandbox")
		_, _ = io.WriteString(w, result.text)
	default:
		w.Header().Set("Content-Type", "application/json;charset=UTF-8")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(result)
	}
}

func (handle answer) call(r *http.Request) (_ any, err error) {
	defer diag.Recover(&err)
	// Filters are typed with bare semicolons, and Go would drop such a parameter.
	params, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
	if err != nil {
		return nil, appfile.Errorf("E0302", "%w", err)
	}
	zone, _ := javalike.LoadZone(cmp.Or(params.Get("timezone"), "GMT"))
	return handle(&request{r, params, view{zone}})
}

func (r *request) unsupported(param string) error {
	return appfile.Errorf("E0303", "sengi does not answer %s=%s here", param, r.params.Get(param))
}

func (r *request) is(param string) bool { return workflow.IsTrue(r.params.Get(param)) }

func (r *request) text(name string) (string, error) {
	content, err := io.ReadAll(io.LimitReader(r.Body, appfile.MaxBytes+1))
	if err != nil {
		return "", err
	}
	return appfile.Decode(name, content)
}

// conf reads the body, which may be empty.
func (r *request) conf() (appfile.Conf, error) {
	const name = "the request"
	text, err := r.text(name)
	if err != nil || appfile.Trim(text) == "" {
		return appfile.Conf{}, err
	}
	return appfile.ParseConf(name, text)
}

func (r *request) page() (oozie.Page, error) {
	first, firstErr := strconv.ParseInt(cmp.Or(r.params.Get("offset"), "1"), 10, 32)
	length, lengthErr := strconv.ParseInt(cmp.Or(r.params.Get("len"), "0"), 10, 32)
	if firstErr != nil || lengthErr != nil {
		return oozie.Page{}, appfile.Errorf("E0304", "offset and len must be whole numbers")
	}
	return oozie.Page{Filter: r.params.Get("filter"), First: max(1, int(first)), Length: int(length), NewestFirst: r.params.Get("order") == "desc"}, nil
}

// scope refuses half of one, which would otherwise mean the whole job.
func (r *request) scope() (jobs.Scope, error) {
	switch kind, list := r.params.Get("type"), r.params.Get("scope"); {
	case kind == "" && list == "", kind == "action" && list == "" && r.params.Get("action") == "ignore":
		return jobs.Scope{}, nil
	case kind == "action" && list != "":
		return jobs.Scope{Actions: list}, nil
	case kind == "date" && list != "":
		return jobs.Scope{Dates: list}, nil
	}
	return jobs.Scope{}, appfile.Errorf("E0303", "a scope needs type=action or type=date, and a type needs a scope")
}

func admin(r *request) (any, error) {
	switch resource := r.PathValue("resource"); resource {
	case "status":
		return object{"systemMode": "NORMAL"}, nil
	case "build-version":
		return object{"buildVersion": oozie.Version, "buildInfo": object{"build.version": oozie.Version}}, nil
	default:
		return nil, appfile.Errorf("E0301", "sengi does not answer admin/%s", resource)
	}
}

func (a api) validate(r *request) (_ any, err error) {
	var text string
	name := cmp.Or(r.params.Get("file"), "the request")
	if root := storage.RootOf(name); root != "" && root != storage.LocalRoot {
		text, err = appfile.ReadText(a.files, name)
	} else {
		text, err = r.text(name)
	}
	if err != nil {
		return nil, err
	}
	return object{"validate": oozie.Valid}, oozie.Validate(name, text)
}
