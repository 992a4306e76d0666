package fsshell

import (
	"context"
	"io"
)

// Problem gives what is wrong with the command line of fs, distcp or dfsadmin, and runs nothing. Storage must be a rehearsal.
func (shell Shell) Problem(ctx context.Context, program string, args []string) (problem error) {
	shell.Stdout, shell.Stderr, shell.problem = io.Discard, io.Discard, &problem
	switch program {
	case "distcp":
		shell.run(ctx, program, args, func(c *call, args []string) error {
			_, err := (&distCp{call: c}).readOptions(args)
			return err
		})
	case "dfsadmin":
		if len(args) == 0 || args[0] != "-report" {
			shell.Admin(ctx, args)
		}
	default:
		shell.Run(ctx, args)
	}
	return problem
}
