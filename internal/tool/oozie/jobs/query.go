package jobs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
	"github.com/sengi-project/sengi/internal/tool/oozie/calendar"
)

// Query selects jobs or actions, oldest first. Its methods return changed copies. Users' text reaches it only as arguments.
type Query struct {
	conditions  []string
	args        []any
	newestFirst bool
	skip, limit int
}

// maxTerms bounds the items of a filter or a scope.
const maxTerms = 500

func (q Query) and(condition string, args ...any) Query {
	q.conditions, q.args = append(slices.Clip(q.conditions), condition), append(slices.Clip(q.args), args...)
	return q
}

// or adds a condition that any of the conditions of other meets.
func (q Query) or(other Query) Query {
	if len(other.conditions) == 0 {
		return q
	}
	return q.and("("+strings.Join(other.conditions, " OR ")+")", other.args...)
}

func (q Query) where() string { return " WHERE " + strings.Join(q.conditions, " AND ") }

func (q Query) page() string {
	text := q.where() + " ORDER BY number"
	if q.newestFirst {
		text += " DESC"
	}
	if q.limit > 0 {
		text += fmt.Sprintf(" LIMIT %d OFFSET %d", q.limit, q.skip)
	}
	return text
}

// NewestFirst sets the order.
func (q Query) NewestFirst(yes bool) Query {
	q.newestFirst = yes
	return q
}

// Page keeps so many from a place that counts from 1.
func (q Query) Page(first, length int) Query {
	q.skip, q.limit = max(first, 1)-1, length
	return q
}

// ChildrenOf selects the jobs that one made.
func ChildrenOf(id string) Query { return Query{}.and("parent = ?", id) }

// Active keeps the jobs that need a runner.
func (q Query) Active() Query { return q.and("active = TRUE") }

// ForAction keeps the workflows of a coordinator's action.
func (q Query) ForAction(number int64) Query { return q.and("record ->> 'Action' = ?", number) }

// WithExternalID selects the workflows that were given one.
func WithExternalID(id string) Query { return Query{}.and("record ->> 'ExternalID' = ?", id) }

// ActionsOf selects a coordinator's actions.
func ActionsOf(id string) Query { return Query{}.and("job = ?", id) }

// In keeps the actions that have one of the statuses.
func (q Query) In(statuses ...Status) Query {
	args := make([]any, len(statuses))
	for i, status := range statuses {
		args[i] = status
	}
	return q.and("status IN (?"+strings.Repeat(", ?", len(statuses)-1)+")", args...)
}

// From keeps the actions at or after a nominal time.
func (q Query) From(nominal calendar.Time) Query { return q.and("nominal >= ?", nominal) }

type term struct{ name, operator, value string }

func parseFilter(filter string) (terms []term, err error) {
	for item := range strings.FieldsFuncSeq(filter, func(r rune) bool { return r == ';' }) {
		at := strings.IndexAny(item, "=!<>")
		if at < 1 || len(terms) == maxTerms {
			return nil, appfile.Errorf("E0420", "a filter is at most %d of NAME=VALUE, with ; between them, not %q", maxTerms, item)
		}
		value := strings.TrimLeft(item[at:], "=!<>")
		terms = append(terms, term{strings.ToLower(strings.TrimSpace(item[:at])), item[at : len(item)-len(value)], strings.TrimSpace(value)})
	}
	return terms, nil
}

func parseStatus(text string) (Status, error) {
	const all = `PREP RUNNING SUSPENDED PAUSED SUCCEEDED KILLED FAILED DONEWITHERROR IGNORED WAITING READY SUBMITTED TIMEDOUT SKIPPED
		PREMATER PREPSUSPENDED PREPPAUSED RUNNINGWITHERROR SUSPENDEDWITHERROR PAUSEDWITHERROR`
	if !slices.Contains(strings.Fields(all), text) {
		return "", appfile.Errorf("E0420", "%q is not a status", text).WithHint("Write one in capitals, such as RUNNING.")
	}
	return Status(text), nil
}

// Filter selects the jobs of a kind, newest first, by Oozie's filter. Values for the same name are alternatives.
func Filter(kind Kind, filter string, now time.Time) (Query, error) {
	terms, err := parseFilter(filter)
	if err != nil {
		return Query{}, err
	}
	fields := map[string]string{
		"name": "Name", "user": "User", "group": "Group", "id": "ID", "status": "Status", "frequency": "Controls.Frequency", "unit": "Controls.Unit",
	}
	q, choices := Query{}.and("kind = ?", kind).NewestFirst(true), map[string]Query{}
	for _, t := range terms {
		switch {
		case t.operator != "=":
			err = appfile.Errorf("E0420", "a filter of jobs compares only with =")
		case t.name == "text":
			q = q.and("(instr(record ->> 'Name', ?) OR record ->> 'User' = ? OR id = ?)", t.value, t.value, t.value)
		case t.name == "startcreatedtime" || t.name == "endcreatedtime":
			var date calendar.Time
			date, err = createdTime(t.value, now)
			q = q.and("unixepoch(record ->> 'Created') "+map[byte]string{'s': ">=", 'e': "<="}[t.name[0]]+" ?", date)
		case fields[t.name] == "":
			err = appfile.Errorf("E0420", "jobs cannot be filtered by %s", t.name).
				WithHint("The names are name, user, group, id, status, text, frequency, unit, startcreatedtime and endcreatedtime.")
		case t.name == "status":
			_, err = parseStatus(t.value)
		case t.name == "unit":
			t.value = strings.TrimSuffix(strings.ToUpper(t.value), "S")
		}
		if err != nil {
			return Query{}, err
		}
		if field := fields[t.name]; field != "" {
			choices[field] = choices[field].and("record ->> '$."+field+"' = ?", t.value)
		}
	}
	for _, choice := range choices {
		q = q.or(choice)
	}
	return q, nil
}

// createdTime takes a date, or an age such as -2d, -3h or -30m.
func createdTime(text string, now time.Time) (calendar.Time, error) {
	for suffix, unit := range map[string]calendar.Time{"d": calendar.OneDay, "h": calendar.OneHour, "m": calendar.OneMinute} {
		if digits, ok := strings.CutSuffix(text, suffix); ok {
			if count, err := strconv.ParseInt(digits, 10, 32); err == nil && count <= 0 {
				return calendar.Of(now) + calendar.Time(count)*unit, nil
			}
		}
	}
	date, err := calendar.Parse(text)
	if err != nil {
		return 0, appfile.Errorf("E0420", "%q is not a date such as 2024-03-09T08:00Z, or an offset such as -3d", text)
	}
	return date, nil
}

// FilterActions narrows a query by Oozie's filter, which compares status and nominaltime.
func (q Query) FilterActions(filter string) (Query, error) {
	terms, err := parseFilter(filter)
	if err != nil {
		return q, err
	}
	var statuses Query
	for _, t := range terms {
		var value any
		switch {
		case t.name == "status" && t.operator == "=":
			value, err = parseStatus(t.value)
			statuses = statuses.and("status = ?", value)
		case t.name == "status" && t.operator == "!=":
			value, err = parseStatus(t.value)
			q = q.and("status != ?", value)
		case t.name == "nominaltime" && slices.Contains([]string{"=", "!=", "<", "<=", ">", ">="}, t.operator):
			value, err = calendar.Parse(t.value)
			q = q.and("nominal "+t.operator+" ?", value)
		default:
			err = appfile.Errorf("E0421", "actions cannot be filtered by %s%s", t.name, t.operator).WithHint("Compare status or nominaltime.")
		}
		if err != nil {
			return q, err
		}
	}
	return q.or(statuses), nil
}

// Scope names some of a coordinator's actions: by number, as in 1,4-7, or by nominal time, with :: in a range. The zero value names all.
type Scope struct{ Actions, Dates string }

// Within narrows a query to a scope.
func (q Query) Within(scope Scope) (Query, error) {
	list, column, between := scope.Actions, "number", "-"
	parse := func(text string) (any, error) { return strconv.ParseUint(strings.TrimSpace(text), 10, 62) }
	if scope.Dates != "" {
		list, column, between = scope.Dates, "nominal", "::"
		parse = func(text string) (any, error) { return calendar.Parse(text) }
	}
	switch {
	case scope.Actions != "" && scope.Dates != "":
		return q, appfile.Errorf("E0302", "actions are chosen by number or by date, not by both")
	case list == "":
		return q, nil
	}
	var ranges Query
	for item := range strings.SplitSeq(list, ",") {
		first, last, ranged := strings.Cut(item, between)
		if !ranged {
			last = first
		}
		from, fromErr := parse(first)
		to, toErr := parse(last)
		if ranges = ranges.and(column+" BETWEEN ? AND ?", from, to); fromErr != nil || toErr != nil || len(ranges.conditions) > maxTerms {
			return q, appfile.Errorf("E0302", "%q does not name actions", item).
				WithHint("Give up to %d numbers and ranges, as in 1,4-7, or dates, as in 2024-03-09T08:00Z::2024-03-12T08:00Z.", maxTerms)
		}
	}
	return q.or(ranges), nil
}
