//go:build peers

package console

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// This file drives Chromium by its DevTools protocol, over a pipe. The libraries for that take longer to compile than these tests to run.

const browserPatience = time.Minute

// browser is a Chromium with one tab, for one goroutine.
type browser struct {
	t       *testing.T
	in      io.Writer
	out     *os.File
	replies *bufio.Reader
	lastID  int
	session string
	// downloads is where files are saved.
	downloads string
	// complaints are the page's uncaught errors and breaches of its policy, and requested has each address that it has asked for.
	complaints, requested []string
}

func startChromium(t *testing.T) *browser {
	t.Helper()
	program := os.Getenv("CHROMIUM")
	if program == "" {
		t.Fatal("CHROMIUM must name the browser, as it does under `make test`")
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--disable-dev-shm-usage", "--remote-debugging-pipe", "--window-size=1280,800", "--user-data-dir=" + t.TempDir(),
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	command := exec.Command(program, args...)
	if root, _, isUnpacked := strings.Cut(program, "/usr/lib/chromium/"); isUnpacked && root != "" {
		libraries, _ := filepath.Glob(root + "/usr/lib/*-linux-*")
		older, _ := filepath.Glob(root + "/lib/*-linux-*")
		private, _ := filepath.Glob(root + "/usr/lib/*-linux-*/pulseaudio")
		command.Env = append(os.Environ(), "LD_LIBRARY_PATH="+strings.Join(append(append(libraries, older...), private...), ":"))
	}
	theirIn, in, err := os.Pipe()
	check(t, err)
	out, theirOut, err := os.Pipe()
	check(t, err)
	var said strings.Builder
	command.ExtraFiles, command.Stderr, command.WaitDelay = []*os.File{theirIn, theirOut}, &said, time.Second
	b := &browser{t: t, in: in, out: out, replies: bufio.NewReader(out), downloads: t.TempDir()}
	check(t, command.Start())
	theirIn.Close()
	theirOut.Close()
	t.Cleanup(func() {
		// It ends when its pipe does.
		in.Close()
		defer time.AfterFunc(10*time.Second, func() { _ = command.Process.Kill() }).Stop()
		if _ = command.Wait(); t.Failed() {
			t.Log(said.String())
		}
		out.Close()
	})
	b.send("Browser.setDownloadBehavior", object{"behavior": "allow", "downloadPath": b.downloads})
	tab := b.send("Target.createTarget", object{"url": "about:blank"})["targetId"]
	b.session = b.send("Target.attachToTarget", object{"targetId": tab, "flatten": true})["sessionId"].(string)
	for _, domain := range []string{"Runtime", "Log", "Network", "Page"} {
		b.send(domain+".enable", object{})
	}
	b.send("Emulation.setFocusEmulationEnabled", object{"enabled": true})
	return b
}

func (b *browser) send(method string, params object) object {
	b.t.Helper()
	result, failure := b.try(method, params)
	if failure != nil {
		b.t.Fatalf("%s: %v", method, failure)
	}
	return result
}

func (b *browser) try(method string, params object) (result, failure object) {
	b.t.Helper()
	b.lastID++
	request := object{"id": b.lastID, "method": method, "params": params}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	_, err := io.WriteString(b.in, js(request)+"\x00")
	check(b.t, err)
	check(b.t, b.out.SetReadDeadline(time.Now().Add(browserPatience)))
	for {
		text, err := b.replies.ReadBytes(0)
		check(b.t, err)
		var reply struct {
			ID            int
			Method        string
			Result, Error object
			Params        struct {
				Entry   struct{ Source string }
				Request struct{ URL string }
			}
		}
		check(b.t, json.Unmarshal(text[:len(text)-1], &reply))
		switch {
		case reply.ID == b.lastID:
			return reply.Result, reply.Error
		case reply.Method == "Runtime.exceptionThrown", reply.Params.Entry.Source == "security":
			b.complaints = append(b.complaints, string(text))
		case reply.Method == "Network.requestWillBeSent":
			b.requested = append(b.requested, reply.Params.Request.URL)
		}
	}
}

// js is a value as JavaScript.
func js(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

// finders are in scope for expressions. one finds an element that is shown, by a selector and a part of its label or text.
const finders = `const all = (selector) => [...document.querySelectorAll(selector)].filter((e) => e.checkVisibility()),
	one = (selector, text) => all(selector).find((e) => (e.ariaLabel || e.textContent).includes(text)),
	texts = (selector) => all(selector).map((e) => e.textContent);`

// evaluate gives a value as JSON, or else the text of a failure, as there is while a page loads.
func (b *browser) evaluate(expression string) string {
	b.t.Helper()
	result, failure := b.try("Runtime.evaluate", object{"expression": "{" + finders + expression + "}", "returnByValue": true, "awaitPromise": true})
	if failure != nil || result["exceptionDetails"] != nil {
		return fmt.Sprint(failure, result["result"])
	}
	return js(result["result"].(object)["value"])
}

// expect waits until an expression has a value.
func (b *browser) expect(expression string, want any) {
	b.t.Helper()
	for deadline := time.Now().Add(browserPatience); ; time.Sleep(20 * time.Millisecond) {
		if got := b.evaluate(expression); got == js(want) {
			return
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s\n got %s\nwant %s\nThe page says %s\n%s", expression, got, js(want), b.evaluate("document.body.innerText"), b.complaints)
		}
	}
}

// click uses the mouse, on an element that nothing covers.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	b.expect(fmt.Sprintf(`const e = one(%s, %s); e.scrollIntoView({block: "nearest", inline: "nearest"});
		const r = e.getBoundingClientRect(); window.spot = {x: r.x + r.width / 2, y: r.y + r.height / 2};
		e.contains(document.elementFromPoint(spot.x, spot.y))`, js(selector), js(text)), true)
	event := object{"button": "left", "clickCount": 1}
	check(b.t, json.Unmarshal([]byte(b.evaluate("spot")), &event))
	for _, event["type"] = range []string{"mousePressed", "mouseReleased"} {
		b.send("Input.dispatchMouseEvent", event)
	}
}

// press takes a key's code, after any "Control+".
func (b *browser) press(name string) {
	b.t.Helper()
	code, withControl := strings.CutPrefix(name, "Control+")
	event := object{"key": code, "code": code, "windowsVirtualKeyCode": map[string]int{"Tab": 9, "Enter": 13, "Space": 32, "ArrowRight": 39, "ArrowDown": 40}[code]}
	if withControl {
		event["modifiers"] = 2
	} else if code == "Enter" {
		event["text"] = "\r"
	}
	for _, event["type"] = range []string{"keyDown", "keyUp"} {
		b.send("Input.dispatchKeyEvent", event)
	}
}

func (b *browser) write(text string) {
	b.t.Helper()
	b.send("Input.insertText", object{"text": text})
}

func (b *browser) open(address string) {
	b.t.Helper()
	b.send("Page.navigate", object{"url": address})
}

func (b *browser) chooseFiles(paths ...string) {
	b.t.Helper()
	b.expect(`Boolean(document.querySelector("input[type=file]"))`, true)
	input := b.send("Runtime.evaluate", object{"expression": `document.querySelector("input[type=file]")`})["result"].(object)["objectId"]
	b.send("DOM.setFileInputFiles", object{"files": paths, "objectId": input})
}

func (b *browser) downloaded(name string) string {
	b.t.Helper()
	for deadline := time.Now().Add(browserPatience); ; time.Sleep(20 * time.Millisecond) {
		if content, err := os.ReadFile(filepath.Join(b.downloads, name)); len(content) > 0 {
			return string(content)
		} else if time.Now().After(deadline) {
			b.t.Fatalf("%s was not saved: %v", name, err)
		}
	}
}
