//go:build !linux

package daemon

import (
	"errors"
	"net/netip"
)

func ownerOf(_, _ netip.AddrPort) (int, error) { return 0, errors.ErrUnsupported }
