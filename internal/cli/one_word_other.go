//go:build !unix

package cli

func (*Invocation) oneWord(path string) string { return path }
