package check

import (
	"cmp"
	"fmt"
	"html"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/format/show"
)

// pageStart forbids scripts, and anything that the page does not hold.
const pageStart = `<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>sengi check</title>
<style>
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; }
body { max-width: 72rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .4rem .6rem; border-top: 1px solid #8884; }
code, li { overflow-wrap: anywhere; }
ul { margin: .2rem 0 0; padding-left: 1.2rem; }
small { display: block; opacity: .75; }
.native { color: light-dark(#116329, #56d364); }
.java, .tool { color: light-dark(#0550ae, #79c0ff); }
.unknown { color: light-dark(#7d4e00, #e3b341); }
.mistake, .unsupported { color: light-dark(#a40e26, #ff7b72); }
</style>
<h1>sengi check</h1>
`

// WriteHTML writes one page that needs no other file, with the worst verdicts first.
func (r *Report) WriteHTML(to io.Writer) error {
	var page strings.Builder
	// Every argument is text.
	add := func(markup string, texts ...any) {
		for i, text := range texts {
			texts[i] = html.EscapeString(show.Harmless(fmt.Sprint(text)))
		}
		fmt.Fprintf(&page, markup, texts...)
	}
	page.WriteString(pageStart)
	add("<p>%s</p>\n<table>\n<tr><th>Verdict<th>Kind<th>File\n", r.summary())
	files := r.brief()
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(b.Verdict, a.Verdict) })
	for _, f := range files {
		add(`<tr><th class="%s">%[1]s<td>%s<td><code>%s</code><ul>`, f.Verdict, f.Kind, f.Path)
		for _, finding := range f.Findings {
			where := ""
			if finding.Line > 0 {
				where = fmt.Sprint("Line ", finding.Line, ", ")
			}
			add(`<li>%s<span class="%s">%[2]s</span>: %s<small>%s</small>`, where, finding.Verdict, finding.Message, finding.Hint)
		}
		for _, note := range f.notes() {
			add("<li>%s", note)
		}
		add("</ul>\n")
	}
	add("</table>\n")
	for _, l := range r.listings() {
		add("<h2>%s</h2>\n<table>\n", l.title)
		for _, name := range slices.Sorted(maps.Keys(l.paths)) {
			add("<tr><th>%s<td><code>%s</code>\n", name, strings.Join(l.paths[name], ", "))
		}
		add("</table>\n")
	}
	_, err := io.WriteString(to, page.String())
	return err
}
