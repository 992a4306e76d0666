package cli

import (
	"fmt"
	"slices"

	"github.com/sengi-project/sengi/internal/tool/avrotools"
)

func runAvroTools(inv *Invocation) int {
	if slices.Contains(inv.Args, "--help") {
		fmt.Fprintln(inv.Stdout, avrotools.Usage)
		return 0
	}
	if len(inv.Args) == 0 {
		fmt.Fprintln(inv.Stderr, avrotools.Usage)
		return 1
	}
	host := avrotools.Host{Context: inv.Context, Storage: inv.Storage, Stdin: inv.Stdin, Stdout: inv.Stdout, FindFiles: inv.findFiles, WithFile: inv.withFile}
	if code, err := avrotools.Run(host, inv.Args); err != nil {
		return inv.Fail(err, code)
	}
	return 0
}
