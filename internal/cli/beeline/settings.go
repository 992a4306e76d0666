package beeline

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
)

// settings are Beeline's own, which --name=value and !set change.
type settings struct {
	outputFormat, delimiterForDSV                                   string
	headerInterval, maxWidth, maxColumnWidth, incrementalBufferRows int
	silent, force, showHeader, showElapsedTime, showDBInPrompt      bool
	incremental, nullEmptyString, truncateTable, escapeCRLF         bool
	convertBinaryArrayToString                                      bool
}

func defaultSettings() settings {
	return settings{
		outputFormat: "table", delimiterForDSV: "|", headerInterval: 100, maxWidth: 80, maxColumnWidth: 50, incrementalBufferRows: 1000,
		showHeader: true, showElapsedTime: true, incremental: true, convertBinaryArrayToString: true,
	}
}

// byName points at each setting.
func (s *settings) byName() map[string]any {
	return map[string]any{
		"outputformat": &s.outputFormat, "delimiterfordsv": &s.delimiterForDSV, "headerinterval": &s.headerInterval, "maxwidth": &s.maxWidth,
		"maxcolumnwidth": &s.maxColumnWidth, "incrementalbufferrows": &s.incrementalBufferRows, "silent": &s.silent, "force": &s.force,
		"showheader": &s.showHeader, "showelapsedtime": &s.showElapsedTime, "showdbinprompt": &s.showDBInPrompt, "incremental": &s.incremental,
		"nullemptystring": &s.nullEmptyString, "truncatetable": &s.truncateTable, "escapecrlf": &s.escapeCRLF,
		"convertbinaryarraytostring": &s.convertBinaryArrayToString,
	}
}

// set takes a name in any case. It is false for one that Beeline does not have.
func (s *settings) set(name, value string) (known bool, err error) {
	name = strings.ToLower(name)
	switch name {
	case "outputformat":
		if !slices.Contains(formatNames(), value) {
			return true, diag.Errorf("there is no output format %s", value).WithHint("The formats are: %s.", strings.Join(formatNames(), ", "))
		}
	case "delimiterfordsv":
		if value == "" {
			return true, diag.Errorf("delimiterForDSV needs a character")
		}
		value = string([]rune(value)[:1])
	case "numberformat", "delimiter":
		if value != "default" && value != ";" {
			return true, diag.New(diag.Unsupported, "sengi's beeline does not have the setting %s", name)
		}
		return true, nil
	case "color", "verbose", "showwarnings", "shownestederrs", "fastconnect", "autocommit", "autosave", "isolation", "maxheight", "maxhistoryrows",
		"historyfile", "timeout", "trimscripts", "entirelineascommand", "allowmultilinecommand", "authtype":
		// These change no result.
		return true, nil
	}
	switch setting := s.byName()[name].(type) {
	case *string:
		*setting = value
	case *bool:
		*setting = slices.Contains([]string{"true", "1", "on", "yes"}, strings.ToLower(value))
	case *int:
		number, err := strconv.Atoi(value)
		if err != nil || number < 0 {
			return true, diag.Errorf("%s must be a number, but is %q", name, value)
		}
		*setting = number
	default:
		return false, nil
	}
	return true, nil
}

func (s *settings) lines() (lines []string) {
	all := s.byName()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		var value any
		switch setting := all[name].(type) {
		case *string:
			value = *setting
		case *bool:
			value = *setting
		case *int:
			value = *setting
		}
		lines = append(lines, fmt.Sprintf("%-28s%v", name, value))
	}
	return lines
}
