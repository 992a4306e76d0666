package jdbc

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// sqlWords finds comments, quoted text and names, which say nothing of what a statement does, and then words and semicolons.
// MySQL runs a comment that starts with an exclamation mark.
var sqlWords = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--[^\n]*|/\*[^!](?s:.*?)\*/|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\[[^\]]*\]|([\pL\d_@$#]+(?:\s*\()?|;)`)
})

// OnlyReads judges SQL by its words, and is false when in doubt. It does not see what a function does.
// Harmless lists, in capitals, further words that may start a statement.
func OnlyReads(sql string, harmless ...string) bool {
	starts := append(strings.Fields("SELECT WITH VALUES TABLE SHOW DESC DESCRIBE EXPLAIN"), harmless...)
	// SQL Server needs no semicolon before any of these.
	changes := strings.Fields("INSERT UPDATE DELETE INTO CREATE ALTER DROP TRUNCATE GRANT REVOKE DENY EXEC EXECUTE DBCC KILL NEXTVAL")
	first := ""
	for _, match := range sqlWords().FindAllStringSubmatch(sql, -1) {
		word := strings.ToUpper(strings.TrimRight(match[1], "( \t\r\n"))
		isFunction := strings.HasSuffix(match[1], "(") && (word == "INSERT" || word == "TRUNCATE")
		switch {
		case word == "":
		case word == ";":
			first = ""
		case first == "":
			if first = word; !slices.Contains(starts, word) {
				return false
			}
		case first != "SHOW" && !isFunction && slices.Contains(changes, word):
			return false
		}
	}
	return true
}

// MayWrite is the refusal of the Login's guard, or nil. A refused database takes only statements that read.
func (d *Database) MayWrite() error { return d.refusal }

func (d *Database) mayRun(statement string) error {
	if d.refusal == nil || OnlyReads(statement) {
		return nil
	}
	return d.refusal
}

// readOnlyStatement has the server itself refuse changes, such as a function's, or is "" where none does.
// It starts a transaction, since a setting of the session could outlive it in a pool of connections.
func (p Product) readOnlyStatement() string {
	switch p {
	case PostgreSQL:
		return "BEGIN READ ONLY"
	case MySQL:
		return "START TRANSACTION /*!50605 READ ONLY */"
	case SQLite:
		return "PRAGMA query_only = ON"
	}
	return ""
}
