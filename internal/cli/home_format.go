package cli

import (
	"os"
	"strings"

	"github.com/sengi-project/sengi/internal/diag"
	"github.com/sengi-project/sengi/internal/settings"
)

// homeFormat covers the layout of a home, and the records that have no version of their own: journals, attributes and receipts.
// A release that changes one of those raises it, and writes it to the file "format" first. A home without that file has format 1.
const homeFormat = "1"

// checkHomeFormat must come before any repair, which would misread a later release's journals.
func checkHomeFormat(home settings.Home) error {
	// A home that cannot be read fails when it is used, and a job on local files does not need it.
	text, _ := os.ReadFile(home.System("format"))
	if found := strings.TrimSpace(string(text)); found != "" && found != homeFormat {
		return diag.New(diag.Unsupported, "%s has format %.20s, and this sengi reads format %s", home, found, homeFormat).
			WithHint("Use the newer sengi that wrote it, or set SENGI_HOME to another folder.")
	}
	return nil
}
