package check

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/format/show"
)

// WriteJSON writes the whole report.
func (r *Report) WriteJSON(to io.Writer) error {
	encoder := json.NewEncoder(to)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

// isPlainJava reports whether there is nothing to say of a file but that it is Java.
func (f *File) isPlainJava() bool { return f.Kind == javaSource.String() && f.Verdict == Java }

// brief lists the files with one entry for the plain Java sources of each folder.
func (r *Report) brief() (files []File) {
	folders := map[string]int{}
	for _, f := range r.Files {
		if folder := path.Dir(f.Path); !f.isPlainJava() {
			files = append(files, f)
		} else if at, seen := folders[folder]; seen {
			files[at].Path, files[at].Classes = path.Join(folder, "*"+path.Ext(f.Path)), slices.Concat(files[at].Classes, f.Classes)
		} else {
			folders[folder], files = len(files), append(files, f)
		}
	}
	return files
}

// notes are the lines about a file that are no findings.
func (f *File) notes() (notes []string) {
	if len(f.Findings) == 0 && len(f.Classes) > 0 {
		notes = append(notes, "classes: "+few(f.Classes))
	}
	if len(f.Needs) > 0 {
		notes = append(notes, "needs: "+strings.Join(f.Needs, ", "))
	}
	return notes
}

func few(names []string) string {
	const most = 3
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// summary counts the files by verdict.
func (r *Report) summary() string {
	if len(r.Files) == 0 {
		return "No scripts, workflows or Java for Hadoop were found."
	}
	var parts []string
	for _, verdict := range Verdicts() {
		if count := r.Counts[verdict]; count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", [...]string{
				"native", "with Java", "with another tool", "unknown", "with a mistake", "unsupported",
			}[verdict]))
		}
	}
	return fmt.Sprintf("%d checked: %s.", len(r.Files), strings.Join(parts, ", "))
}

// listing is a part of the report that follows the files: some names, each with paths.
type listing struct {
	title string
	paths map[string][]string
}

func (r *Report) listings() []listing {
	skipped := map[string][]string{}
	for _, s := range r.Skipped {
		skipped[s.Reason] = append(skipped[s.Reason], s.Path)
	}
	all := []listing{{"Hosts", r.Hosts}, {"Tools that sengi does not replace", r.Tools}, {"Not checked", skipped}}
	return slices.DeleteFunc(all, func(l listing) bool { return len(l.paths) == 0 })
}

// WriteText writes the report for a terminal, with each finding as compilers and editors spell them.
func (r *Report) WriteText(to io.Writer) error {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(show.Harmless(fmt.Sprintf(format, args...)) + "\n") }
	hinted := map[string]bool{}
	for _, f := range r.brief() {
		line("%-11s  %s (%s)", f.Verdict, f.Path, f.Kind)
		for _, finding := range f.Findings {
			line("    %s: %s: %s", strings.TrimSuffix(fmt.Sprint(f.Path, ":", finding.Line), ":0"), finding.Verdict, finding.Message)
			if finding.Hint != "" && !hinted[finding.Hint] {
				line("      %s", finding.Hint)
			}
			hinted[finding.Hint] = finding.Verdict == Unknown
		}
		for _, note := range f.notes() {
			line("    %s", note)
		}
	}
	for _, l := range r.listings() {
		text.WriteString("\n" + l.title + "\n")
		for _, name := range slices.Sorted(maps.Keys(l.paths)) {
			line("  %s: %s", name, few(l.paths[name]))
		}
	}
	_, err := io.WriteString(to, strings.TrimPrefix(text.String()+"\n"+r.summary()+"\n", "\n"))
	return err
}
