package main

import (
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	// masked follows QOutProcessor, and adds the sandbox's paths, which stand where the suite's warehouse did.
	masked = regexp.MustCompile(`file:|/tmp/|location/in/test|hdfs:|/user/hive/warehouse|invalidscheme:|last(Update|Access|Modified)Time|[Oo]wner|CreateTime|LastAccessTime|Location|LOCATION '|` +
		`transient_lastDdlTime|last_modified_|at (org|sun|java|junit)|Caused by:|job_|^Deleted|\.hive-staging|^Repair: (Added|Dropped) partition|^####.*####$|### HDFS`)
	generatedName = regexp.MustCompile(`(pk|fk|uk|nn|dc|cc)_-?\d*_\d*_\d*`)
	// console matches what Hive logs among its results.
	console = regexp.MustCompile(`^(unix_timestamp\(void\) is deprecated|Warning: |WARNING: |FAILED: |No Stats for |Cannot find |Could not find |Total jobs|ATTEMPT: |Automatically selecting |No plan file found|Copying (data|file))`)
	// writerSizes depend on the library that wrote a binary file.
	writerSizes = regexp.MustCompile(`^\s*'?(totalSize|rawDataSize|(total|max|min)FileSize)\b`)
	binaryFiles = regexp.MustCompile(`(?i)orc|parquet|avro|rcfile|sequencefile|compress|materialized`)

	// unchecked are plans and help texts. They must run, but their words are sengi's own.
	unchecked = regexp.MustCompile(`(?i)^(explain|desc(ribe)?\s+function|show\s+conf)\b`)
	metadata  = regexp.MustCompile(`(?i)^(desc|show|msck)`)
	limited   = regexp.MustCompile(`(?i)\blimit\s+\d`)
	sortsRows = regexp.MustCompile(`-- SORT_(QUERY_RESULTS|BEFORE_DIFF|AND_HASH)`)
	hashes    = regexp.MustCompile(`-- (SORT_AND_)?HASH_QUERY_RESULTS`)
	bracketed = regexp.MustCompile(`\([^()]*\)`)
	orderBy   = regexp.MustCompile(`(?is)\border\s+by\s(.*)`)
	fraction  = regexp.MustCompile(`-?\d+\.\d+(E-?\d+)?`)
)

// problem is one way in which a step went wrong. Its reason groups failures in the report.
type problem struct{ reason, detail string }

// compare returns nil if a step's output is right.
func (t *test) compare(s *step, got []string) *problem {
	if unchecked.MatchString(s.statement) || slices.Equal(got, s.want) {
		return nil
	}
	if sortsRows.MatchString(t.script) && slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(s.want))) {
		return nil
	}
	want := t.comparable(s.want)
	if got = t.comparable(got); s.selects && hashes.MatchString(t.script) {
		got = t.hashed(got, want)
	}
	if slices.Equal(got, want) {
		return nil
	}
	sortedGot, sortedWant := slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))
	isMetadata := metadata.MatchString(s.statement)
	switch {
	case slices.Equal(sortedGot, sortedWant):
		if sortsRows.MatchString(t.script) || !isMetadata && agreeingColumns(got, want) >= orderKeys(s.statement) {
			return nil
		}
		return &problem{"rows come in another order", difference(got, want)}
	case isMetadata:
		return &problem{"metadata differs", difference(got, want)}
	case slices.Equal(rounded(got), rounded(want)):
		return &problem{"doubles differ in their last digits", difference(sortedGot, sortedWant)}
	case len(got) == len(want) && limited.MatchString(s.statement):
		return &problem{"rows differ under a LIMIT", difference(sortedGot, sortedWant)}
	}
	return &problem{"rows differ", difference(sortedGot, sortedWant)}
}

func (t *test) comparable(lines []string) (kept []string) {
	for _, line := range lines {
		line = strings.ToValidUTF8(generatedName.ReplaceAllString(line, maskLine), "\ufffd")
		if !masked.MatchString(line) && !console.MatchString(line) && (!writerSizes.MatchString(line) || !binaryFiles.MatchString(t.script)) {
			kept = append(kept, line)
		}
	}
	return kept
}

// hashed follows DigestPrintStream, which records the rows' MD5 after them or in their place.
func (t *test) hashed(rows, want []string) []string {
	if sortsRows.MatchString(t.script) {
		slices.Sort(rows)
	}
	sum := md5.Sum([]byte(strings.Join(rows, "")))
	if len(want) == 1 {
		rows = nil
	}
	return append(rows, base64.StdEncoding.EncodeToString(sum[:]))
}

// orderKeys counts the keys of a statement's outermost ORDER BY.
func orderKeys(statement string) int {
	for bracketed.MatchString(statement) {
		statement = bracketed.ReplaceAllString(statement, " ")
	}
	keys := orderBy.FindStringSubmatch(statement)
	if keys == nil {
		return 0
	}
	return 1 + strings.Count(keys[1], ",")
}

// agreeingColumns counts those that are the same from top to bottom. Two orders that differ only in ties agree in every key.
func agreeingColumns(got, want []string) int {
	differs, columns := map[int]bool{}, 0
	for row := range got {
		ours, theirs := strings.Split(got[row], "\t"), strings.Split(want[row], "\t")
		columns = max(columns, len(ours), len(theirs))
		for i := range max(len(ours), len(theirs)) {
			if i >= min(len(ours), len(theirs)) || ours[i] != theirs[i] {
				differs[i] = true
			}
		}
	}
	return columns - len(differs)
}

// rounded sorts rows after cutting their fractions to 11 digits. It only names a failure's reason.
func rounded(rows []string) []string {
	short := make([]string, len(rows))
	for i, row := range rows {
		short[i] = fraction.ReplaceAllStringFunc(row, func(number string) string {
			value, _ := strconv.ParseFloat(number, 64)
			return strconv.FormatFloat(value, 'g', 11, 64)
		})
	}
	slices.Sort(short)
	return short
}

// shownLines is how many lines of each side a difference shows.
const shownLines = 4

func difference(got, want []string) string {
	text := fmt.Sprintf("%d lines, want %d", len(got), len(want))
	for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
		got, want = got[1:], want[1:]
	}
	for _, line := range got[:min(len(got), shownLines)] {
		text += fmt.Sprintf("\n  got  %.300q", line)
	}
	for _, line := range want[:min(len(want), shownLines)] {
		text += fmt.Sprintf("\n  want %.300q", line)
	}
	return text
}
