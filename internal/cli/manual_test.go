package cli

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const repository = "../.."

// manualPage is the README or a page under docs. docs/contributing.md says how its blocks are labelled.
type manualPage struct {
	// name is the path from the repository's root, with slashes.
	name     string
	blocks   []codeBlock
	headings []string
	links    []string
}

// codeBlock is a fenced block. Its language and its marks follow the opening fence, where a reader does not see them.
type codeBlock struct {
	place, language, text string
	marks                 map[string]string
}

func readManual(t *testing.T) (pages []manualPage) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "docs/*/*.md"} {
		files, _ := filepath.Glob(filepath.Join(repository, pattern))
		if len(files) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			pages = append(pages, parseManualPage(strings.TrimPrefix(filepath.ToSlash(file), repository+"/"), string(text)))
		}
	}
	return pages
}

func parseManualPage(name, text string) manualPage {
	var (
		mark = regexp.MustCompile(`([\w-]+)=(?:"([^"]*)"|(\S+))`)
		span = regexp.MustCompile("``.*?``|`[^`]*`")
		link = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	)
	page, inBlock, indent := manualPage{name: name}, false, ""
	for i, line := range strings.Split(text, "\n") {
		label, isFence := strings.CutPrefix(strings.TrimLeft(line, " "), "```")
		switch {
		case isFence && !inBlock:
			block := codeBlock{place: fmt.Sprintf("%s:%d", name, i+1), marks: map[string]string{}}
			block.language, _, _ = strings.Cut(label, " ")
			for _, match := range mark.FindAllStringSubmatch(label, -1) {
				block.marks[match[1]] = cmp.Or(match[2], match[3])
			}
			page.blocks, inBlock = append(page.blocks, block), true
			indent, _, _ = strings.Cut(line, "`")
		case isFence:
			inBlock = false
		case inBlock:
			page.blocks[len(page.blocks)-1].text += strings.TrimPrefix(line, indent) + "\n"
		case strings.HasPrefix(line, "#"):
			page.headings = append(page.headings, strings.TrimLeft(line, "# "))
		default:
			for _, match := range link.FindAllStringSubmatch(span.ReplaceAllString(line, ""), -1) {
				page.links = append(page.links, match[1])
			}
		}
	}
	return page
}

// anchors gives the name that GitHub makes of each heading.
func (p manualPage) anchors() (anchors []string) {
	dropped, seen := regexp.MustCompile(`[^\pL\pN _-]`), map[string]int{}
	for _, heading := range p.headings {
		anchor := strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(heading), ""), " ", "-")
		if seen[anchor]++; seen[anchor] > 1 {
			anchor = fmt.Sprint(anchor, "-", seen[anchor]-1)
		}
		anchors = append(anchors, anchor)
	}
	return anchors
}

// targets gives the links that stay in the repository, as paths from its root with their anchors.
func (p manualPage) targets() (targets []string) {
	for _, link := range p.links {
		if strings.HasPrefix(link, "#") {
			targets = append(targets, p.name+link)
		} else if !strings.Contains(link, "://") {
			targets = append(targets, path.Join(path.Dir(p.name), link))
		}
	}
	return targets
}

func TestTheManualsLinksResolve(t *testing.T) {
	pages := map[string]manualPage{}
	for _, page := range readManual(t) {
		pages[page.name] = page
	}
	reached := []string{"README.md"}
	for i := 0; i < len(reached); i++ {
		for _, target := range pages[reached[i]].targets() {
			file, anchor, hasAnchor := strings.Cut(target, "#")
			if _, err := os.Stat(filepath.Join(repository, file)); err != nil {
				t.Errorf("%s links to %s, which does not exist", reached[i], file)
			} else if hasAnchor && !slices.Contains(pages[file].anchors(), anchor) {
				t.Errorf("%s links to %s, which has no heading for #%s", reached[i], file, anchor)
			}
			if !slices.Contains(reached, file) {
				reached = append(reached, file)
			}
		}
	}
	for name := range pages {
		if strings.HasPrefix(name, "docs/") && !slices.Contains(reached, name) {
			t.Errorf("no links lead from the README to %s", name)
		}
	}
}

func TestTheLimitsPageLeadsToEveryLimit(t *testing.T) {
	pages := readManual(t)
	index := pages[slices.IndexFunc(pages, func(page manualPage) bool { return page.name == "docs/limits.md" })]
	for _, page := range pages {
		for _, anchor := range page.anchors() {
			target := page.name + "#" + anchor
			if slices.Contains(strings.Split(anchor, "-"), "limits") && strings.HasPrefix(page.name, "docs/") && page.name != index.name && !slices.Contains(index.targets(), target) {
				t.Errorf("docs/limits.md does not link to %s", target)
			}
		}
	}
}

// runners gives the command that runs a file of each language.
func runners() map[string]string {
	return map[string]string{"sql": "hive -S -f", "pig": "pig", "jaql": "jaql", "python": "python3"}
}

func TestEveryBlockOfTheManualRunsOrSaysWhyNot(t *testing.T) {
	for _, page := range readManual(t) {
		for _, block := range page.blocks {
			for name := range block.marks {
				if !slices.Contains([]string{"not-run", "file", "exit", "until", "from"}, name) {
					t.Errorf("%s has the unknown mark %s", block.place, name)
				}
			}
			switch {
			case block.marks["not-run"] != "" && block.language == "sh":
				checkCommandLines(t, block.place, block.text)
			case block.marks["from"] != "":
				source, err := os.ReadFile(filepath.Join(repository, block.marks["from"]))
				if err != nil || !strings.Contains(strings.Join(strings.Fields(string(source)), " "), strings.Join(strings.Fields(block.text), " ")) {
					t.Errorf("%s is no longer a part of %s", block.place, block.marks["from"])
				}
			case block.marks["not-run"] != "", block.marks["file"] != "", runners()[block.language] != "":
			case !slices.Contains([]string{"sh", "toml", "output", "text"}, block.language):
				t.Errorf("%s cannot be run as %q. docs/contributing.md lists the labels of blocks", block.place, block.language)
			}
		}
	}
}
