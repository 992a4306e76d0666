package launch

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// The most that a Log keeps.
const (
	maxLineBytes = 600
	maxGistLines = 8
)

// Log takes what a Java client prints, and keeps the lines that could explain a failure. It is safe for concurrent use.
type Log struct {
	// Watch, if set, sees every line, one at a time.
	Watch func(line string)

	mutex sync.Mutex
	open  []byte
	gist  []string
	noise *regexp.Regexp
}

func (l *Log) Write(data []byte) (int, error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for piece := range bytes.Lines(data) {
		if l.open = append(l.open, piece[:min(len(piece), maxLineBytes-len(l.open))]...); piece[len(piece)-1] == '\n' {
			l.add(strings.TrimRight(string(l.open), "\r\n"))
			l.open = l.open[:0]
		}
	}
	return len(data), nil
}

func (l *Log) add(line string) {
	if l.Watch != nil {
		l.Watch(line)
	}
	if l.noise == nil {
		// Traces, counters and usage texts are indented.
		l.noise = regexp.MustCompile(`^(\s|$|Traceback |Driver stacktrace|WARNING: |SLF4J|log4j:|packageJobJar|Using Spark's|Setting default log|To adjust logging|An error occurred while calling)|\bINFO\b|Unable to load native-hadoop`)
	}
	if line = strings.TrimPrefix(line, ": "); !l.noise.MatchString(line) && !slices.Contains(l.gist, line) {
		l.gist = append(l.gist[max(0, len(l.gist)+1-maxGistLines):], line)
	}
}

// Gist is the last of those lines.
func (l *Log) Gist() string {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return strings.Join(l.gist, "\n")
}

// Gist gives Java's account of an exception without its trace.
func Gist(text string) string {
	var l Log
	for line := range strings.Lines(text) {
		l.add(strings.TrimRight(line[:min(len(line), maxLineBytes)], "\r\n"))
	}
	return l.Gist()
}
