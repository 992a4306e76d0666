package action

import (
	"slices"
	"strings"

	"github.com/sengi-project/sengi/internal/process"
	"github.com/sengi-project/sengi/internal/tool/oozie/appfile"
)

// exitSSH is the code with which ssh reports a failure of its own.
const exitSSH = 255

func (a *attempt) ssh() error {
	login := a.text("host")
	if !strings.Contains(login, "@") {
		login = a.Settings.User + "@" + login
	}
	host := login[strings.LastIndexByte(login, '@')+1:]
	if strings.ContainsFunc(login, func(r rune) bool { return r <= ' ' || strings.ContainsRune("/'\"`$;&|<>()\\", r) }) || login[0] == '-' || host == "" || host[0] == '-' {
		return a.Element.Child("host").Errorf("COULD_NOT_RESOLVE_HOST", "%q is not HOST or USER@HOST", a.text("host"))
	}
	if allowed := a.Settings.SSHHosts; !slices.Contains(allowed, "*") && !slices.Contains(allowed, strings.ToLower(host)) {
		return appfile.Errorf("COULD_NOT_CONNECT", "the ssh action is not enabled for %s, which the setting ssh_hosts does not list", host).
			WithHint("To allow it, put ssh_hosts = %q in %s.", host, a.Settings.Home.Config())
	}
	if err := a.Settings.MayWrite("run an ssh action", host); err != nil {
		return coded("COULD_NOT_CONNECT", err)
	}
	program := a.Host.Env.Find("ssh")
	if program == "" {
		return appfile.Errorf("SETUP_FAILED", "the ssh action needs ssh, which is not on the PATH")
	}
	// The remote shell reads the command and each <args>, as in Oozie. An <arg> stays one word.
	remote := append([]string{a.text("command")}, a.Element.Values("args")...)
	for _, arg := range a.Element.Values("arg") {
		if len(arg) > 1 && (arg[0] == '"' || arg[0] == '\'') && arg[len(arg)-1] == arg[0] {
			arg = arg[1 : len(arg)-1]
		}
		remote = append(remote, process.Quote(arg))
	}
	command := a.Host
	command.Args = []string{program, "-o", "BatchMode=yes", "-o", "ConnectTimeout=20", "--", login, strings.Join(remote, " ")}
	switch code, err := a.runProgram(command); {
	case err != nil || code == 0:
		return err
	case code == exitSSH:
		return appfile.Errorf("COULD_NOT_CONNECT", "ssh could not reach %s%s", login, a.complaint())
	default:
		return appfile.Errorf("EXECUTION_FAILED", "the command ended with exit code %d%s", code, a.complaint())
	}
}
