package javalike

import (
	"net/netip"
	"strconv"
	"strings"
)

// URL is java.net.URL, which decodes nothing and accepts most text after a protocol that it knows.
type URL struct {
	// File is the path with the query.
	Protocol, Authority, UserInfo, Host, Path, Query, File, Ref string
	// Port is -1 if there is none.
	Port                                        int
	HasAuthority, HasUserInfo, HasQuery, HasRef bool
}

// ParseURL is new URL(text). It reports false where Java throws. The parts are pieces of text.
func ParseURL(text string) (u URL, ok bool) {
	u.Port, text = -1, strings.TrimFunc(text, func(c rune) bool { return c <= ' ' })
	if len(text) > 4 && text[3] == ':' && strings.EqualFold(text[:3], "url") {
		text = text[4:]
	}
	protocol, rest, found := strings.Cut(text, ":")
	rest, u.Ref, u.HasRef = strings.Cut(rest, "#")
	switch u.Protocol, u.File = strings.ToLower(protocol), rest; u.Protocol {
	case "mailto":
		u.Ref, u.HasRef = "", false
		u.Path = rest
		if at := strings.LastIndexByte(rest, '?'); at >= 0 {
			u.Path, u.Query, u.HasQuery = rest[:at], rest[at+1:], true
		}
		return u, strings.TrimSpace(rest) != ""
	case "http", "https", "ftp", "file":
	default:
		return u, false
	}
	u.Path, u.Query, u.HasQuery = strings.Cut(rest, "?")
	if !strings.HasPrefix(u.Path, "//") || strings.HasPrefix(u.Path, "////") {
		return u, found
	}
	end := strings.IndexByte(u.Path[2:], '/') + 2
	if end < 2 {
		end = len(u.Path)
	}
	u.Authority, u.Path, u.File, u.HasAuthority = u.Path[2:end], u.Path[end:], rest[end:], true
	if u.UserInfo, u.Host, u.HasUserInfo = strings.Cut(u.Authority, "@"); !u.HasUserInfo {
		u.UserInfo, u.Host = "", u.Authority
	} else if strings.Contains(u.Host, "@") {
		u.UserInfo, u.Host, u.HasUserInfo = "", "", false
	}
	bracket := 0
	if strings.HasPrefix(u.Host, "[") {
		bracket = strings.IndexByte(u.Host, ']') + 1
		if address, err := netip.ParseAddr(u.Host[1:max(bracket-1, 1)]); err != nil || !address.Is6() || bracket < len(u.Host) && u.Host[bracket] != ':' {
			return u, false
		}
	}
	name, port, _ := strings.Cut(u.Host[bracket:], ":")
	if u.Host = u.Host[:bracket+len(name)]; port == "" {
		return u, true
	}
	number, err := strconv.ParseInt(port, 10, 32)
	u.Port = int(number)
	return u, err == nil && number >= -1
}
