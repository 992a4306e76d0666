package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Verdict says whether something runs. A file has the worst of its findings', which is the greatest.
type Verdict uint8

const (
	// Native runs in sengi alone, and Java with a JVM beside it.
	Native Verdict = iota
	Java
	// OtherTool starts a program of the ecosystem that sengi does not replace.
	OtherTool
	// Unknown depends on something that only a run would have.
	Unknown
	// Mistake is the script's own, and Unsupported is what sengi lacks.
	Mistake
	Unsupported
)

// Verdicts lists them all, best first.
func Verdicts() []Verdict { return []Verdict{Native, Java, OtherTool, Unknown, Mistake, Unsupported} }

func (v Verdict) String() string {
	return [...]string{"native", "java", "tool", "unknown", "mistake", "unsupported"}[v]
}

// MarshalText gives the name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// Report is all that a check found. It holds no password.
type Report struct {
	// Format is the version of the JSON form.
	Format  int             `json:"format"`
	Counts  map[Verdict]int `json:"counts"`
	Files   []File          `json:"files"`
	Skipped []Skipped       `json:"skipped,omitempty"`
	// Hosts and Tools have the paths of the files that name each.
	Hosts map[string][]string `json:"hosts"`
	Tools map[string][]string `json:"tools"`
}

// File is a job, or a part of one. Its Verdict, Classes, Tools and Needs include those of the files that it starts.
type File struct {
	// Path is from the repository's root, with slashes.
	Path     string    `json:"path"`
	Kind     string    `json:"kind"`
	Verdict  Verdict   `json:"verdict"`
	Findings []Finding `json:"findings,omitempty"`
	Classes  []string  `json:"classes,omitempty"`
	Tools    []string  `json:"tools,omitempty"`
	// Needs names what must be there beside sengi, such as Python or a setting.
	Needs []string `json:"needs,omitempty"`
	Hosts []string `json:"hosts,omitempty"`
}

// Finding is one reason for a verdict. Its Line is 0 if it is about the whole file.
type Finding struct {
	Line    int     `json:"line,omitempty"`
	Verdict Verdict `json:"verdict"`
	Message string  `json:"message"`
	Hint    string  `json:"hint,omitempty"`
}

// Skipped is something that was not checked. If it MayHideJobs, it counts as Unknown.
type Skipped struct {
	Path        string `json:"path"`
	Reason      string `json:"reason"`
	MayHideJobs bool   `json:"mayHideJobs,omitempty"`
}

// Passes reports whether every file runs, or has only findings whose verdicts are allowed.
func (r *Report) Passes(allowed []Verdict) bool {
	fails := func(verdict Verdict) bool { return verdict >= Unknown && !slices.Contains(allowed, verdict) }
	return !slices.ContainsFunc(r.Skipped, func(s Skipped) bool { return s.MayHideJobs && fails(Unknown) }) &&
		!slices.ContainsFunc(r.Files, func(f File) bool {
			return slices.ContainsFunc(f.Findings, func(finding Finding) bool { return fails(finding.Verdict) })
		})
}

// fold gives a visit its verdict, with what its callees add to it.
func (v *visit) fold() {
	for _, callee := range v.callees {
		if callee.fold(); !callee.listed {
			continue
		}
		v.listed = true
		v.Classes, v.Tools, v.Needs = append(v.Classes, callee.Classes...), append(v.Tools, callee.Tools...), append(v.Needs, callee.Needs...)
		if callee.Verdict != Native && callee.file != v.file {
			why := [...]string{Java: "needs Java", OtherTool: "needs another tool", Unknown: "may or may not run", Mistake: "has a mistake", Unsupported: "sengi cannot run"}
			place{v, callee.callerLine}.add(callee.Verdict, fmt.Sprintf("this uses %s, which %s", callee.Path, why[callee.Verdict]), "")
		}
	}
	v.tidy()
}

func (f *File) tidy() {
	for _, list := range []*[]string{&f.Classes, &f.Tools, &f.Needs, &f.Hosts} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	if slices.Contains(f.Needs, "Python 2") {
		f.Needs = slices.DeleteFunc(f.Needs, func(need string) bool { return need == "Python" })
	}
	slices.SortFunc(f.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(b.Verdict, a.Verdict), strings.Compare(a.Message, b.Message))
	})
	// What is not known is said once, where it first matters.
	said := map[string]bool{}
	f.Findings = slices.DeleteFunc(f.Findings, func(finding Finding) bool {
		key := finding.Message
		if finding.Verdict != Unknown {
			key = fmt.Sprint(finding.Line, " ", key)
		}
		repeated := said[key]
		said[key], f.Verdict = true, max(f.Verdict, finding.Verdict)
		return repeated
	})
}

func (c *checker) report(roots []*visit) *Report {
	r := &Report{Format: 1, Counts: map[Verdict]int{}, Files: []File{}, Skipped: c.skipped, Hosts: map[string][]string{}, Tools: map[string][]string{}}
	merged := map[string]*File{}
	for _, root := range roots {
		if root.fold(); root.file.kind == otherSQL {
			r.Skipped = append(r.Skipped, Skipped{Path: root.Path, Reason: "nothing marks this SQL as Hive's"})
		}
		root.each(func(v *visit) {
			if f := merged[v.Path]; v.listed && f == nil {
				merged[v.Path] = &v.File
			} else if v.listed {
				f.Findings, f.Classes, f.Tools = append(f.Findings, v.Findings...), append(f.Classes, v.Classes...), append(f.Tools, v.Tools...)
				f.Needs, f.Hosts = append(f.Needs, v.Needs...), append(f.Hosts, v.Hosts...)
			}
		})
	}
	for _, name := range slices.Sorted(maps.Keys(merged)) {
		f := merged[name]
		for i, finding := range f.Findings {
			if finding.Verdict == Mistake || finding.Verdict == Unknown {
				f.Findings[i].Message = c.hideSecrets(finding.Message)
			}
		}
		f.tidy()
		r.Files = append(r.Files, *f)
		r.Counts[f.Verdict]++
		for _, host := range f.Hosts {
			r.Hosts[host] = append(r.Hosts[host], name)
		}
		for _, tool := range f.Tools {
			r.Tools[tool] = append(r.Tools[tool], name)
		}
	}
	return r
}
