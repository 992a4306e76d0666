package piggybank

import (
	"net/url"
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/function"
	"github.com/sengi-project/sengi/internal/function/pigfn"
	"github.com/sengi-project/sengi/internal/function/xpath"
	"github.com/sengi-project/sengi/internal/javalike"
	"github.com/sengi-project/sengi/internal/moreslices"
	"github.com/sengi-project/sengi/internal/vector"
)

func webBuiltins() []*pigfn.Builtin {
	const flags = "chararray, chararray, boolean?, boolean?"
	return []*pigfn.Builtin{
		pigfn.Declare("util.apachelogparser.DateExtractor", "chararray -> chararray", "Prints a log's date in another SimpleDateFormat pattern, by default as yyyy-MM-dd in GMT.",
			"DateExtractor('02/Jan/2021:23:30:00 -0100') => 2021-01-03", newDateExtractor).Constructed("[the pattern to print], or [the pattern to read, the one to print, a zone]", ""),
		pigfn.Declare("util.apachelogparser.HostExtractor", "chararray -> chararray", "A URL's host, in lower case.", "HostExtractor('http://Example.org:80/a') => example.org",
			pigfn.Boxed(func(args []any) (any, error) {
				if parsed, ok := javalike.ParseURL(args[0].(string)); ok {
					return strings.ToLower(parsed.Host), nil
				}
				return nil, nil
			})),
		pigfn.Declare("util.SearchQuery", "chararray -> query:chararray", "The words of a search URL's q or p parameter.",
			"SearchQuery('http://example.org/?q=Big+Data!') => big data", newSearchQuery).With(pigfn.Fallible),
		pigfn.Declare("xml.XPath", flags+" -> chararray", "The text of an XPath in an XML document, or null if that is malformed. A last argument of false, for namespaces, is refused.",
			"XPath('<a><b>1</b></a>', 'a/b') => 1", onXML(func(path string, _ bool) string { return path }, func(path *xpath.Path, document *xpath.Node) (any, error) { return path.String(document) })),
		pigfn.Declare("xml.XPathAll", flags+" -> ()", "A tuple of the text of every element on a path of names. With a last argument of false, the path is any XPath.",
			"XPathAll('<a><b>1</b><b>2</b></a>', 'a/b') => (1,2)", onXML(anywhere, allText)),
	}
}

func newDateExtractor(s *pigfn.Site) (function.Kernel, error) {
	options := []string{"dd/MMM/yyyy:HH:mm:ss Z", "yyyy-MM-dd", "GMT"}
	if len(s.Options) == 1 {
		options[1] = s.Options[0]
	} else {
		copy(options, s.Options)
	}
	incoming, err := javalike.CompileSimpleDateFormat(options[0])
	if err != nil {
		return nil, err
	}
	outgoing, err := javalike.CompileSimpleDateFormat(options[1])
	zone, _ := javalike.LoadZone(options[2])
	var text []byte
	return function.Parse("values that do not fit their date pattern became null", func(value []byte) ([]byte, bool) {
		date, ok := incoming.Parse(value)
		text = outgoing.Append(text[:0], date.CalendarInstant(zone), zone)
		return text, ok
	}), err
}

func newSearchQuery(s *pigfn.Site) (function.Kernel, error) {
	const punctuation, longest = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", 80
	parameter, err := javalike.CompileRegex(`[&?](?:as_)?[pq]=([^&"]*)`)
	return s.Boxed(func(args []any) (any, error) {
		address := javalike.Trim([]byte(strings.ToLower(args[0].(string))))
		if args[0] == "" {
			return "", nil
		}
		if found, err := parameter.Find(address); !found {
			return nil, err
		}
		start, end, _ := parameter.Group(1)
		query, err := url.QueryUnescape(string(address[start:end]))
		if err != nil {
			return nil, diag.New(diag.BadData, "SearchQuery: %w", err)
		}
		kept := slices.DeleteFunc([]rune(query), func(c rune) bool { return strings.ContainsRune(punctuation, c) })
		words := []rune(strings.Join(strings.Fields(string(kept)), " "))
		return string(words[:min(len(words), longest)]), nil
	}), err
}

// onXML gives a body a document, and the path that rewrite makes of the second argument and the flag for ignoring namespaces.
func onXML(rewrite func(path string, ignoreNamespaces bool) string, body func(*xpath.Path, *xpath.Node) (any, error)) pigfn.Maker {
	return func(s *pigfn.Site) (function.Kernel, error) {
		ignoreNamespaces := pigfn.At(s.Literals, 3) == true || len(s.Args) < 4
		if !ignoreNamespaces && (s.Literals[3] == nil || s.Result.Kind == vector.String) {
			return nil, diag.New(diag.Unsupported, "sengi does not resolve XML namespaces").WithHint("Leave out the fourth argument, and write names without their prefixes.")
		}
		pathOf, err := pigfn.Compiled(s, 1, func(path string) (*xpath.Path, error) { return xpath.Compile(rewrite(path, ignoreNamespaces)) })
		return s.Boxed(func(args []any) (any, error) {
			path, err := pathOf([]byte(args[1].(string)))
			if document, malformed := new(xpath.Reader).Read([]byte(args[0].(string))); err == nil && malformed == nil {
				return body(path, document)
			}
			return nil, err
		}), err
	}
}

// anywhere takes each step of a path for the name of an element at any depth.
func anywhere(path string, ignoreNamespaces bool) string {
	if !ignoreNamespaces {
		return path
	}
	return "//*[local-name()='" + strings.ReplaceAll(strings.TrimRight(path, "/"), "/", "']//*[local-name()='") + "']"
}

// allText gives, for each node, its own text and the first text of each child, with commas between.
func allText(path *xpath.Path, document *xpath.Node) (any, error) {
	nodes, err := path.Nodes(document)
	return pigfn.Tuple(moreslices.Map(nodes, func(node *xpath.Node) any {
		var parts []string
		if node.Text != "" {
			parts = append(parts, node.Text)
		}
		for _, child := range node.Children {
			if child.IsElement() && len(child.Children) > 0 {
				parts = append(parts, child.Children[0].Text)
			} else if !child.IsElement() && !child.IsComment() {
				parts = append(parts, child.Text)
			}
		}
		if parts == nil {
			return nil
		}
		return strings.Join(parts, ", ")
	})), err
}
