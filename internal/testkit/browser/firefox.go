package browser

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// preferences let Firefox choose a free port, and keep it off the network.
const preferences = `user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.newtabpage.enabled", false);
user_pref("browser.startup.page", 0);
`

// Firefox is driven by its own protocol Marionette, as Debian has no geckodriver.
type Firefox struct {
	tb      testing.TB
	socket  net.Conn
	replies *bufio.Reader
}

// StartFirefox starts one that ends with the test.
func StartFirefox(tb testing.TB) *Firefox {
	tb.Helper()
	program, profile, f := Program(tb, "firefox-esr"), tb.TempDir(), &Firefox{tb: tb}
	f.check(os.WriteFile(filepath.Join(profile, "user.js"), []byte(preferences), 0o600))
	cmd := exec.CommandContext(tb.Context(), program, "--headless", "--marionette", "--no-remote", "--profile", profile)
	// Its other processes write to the profile until they close their output, which Wait then waits for.
	cmd.Env, cmd.Stderr, cmd.WaitDelay = append(os.Environ(), "HOME="+profile), io.Discard, time.Minute
	f.check(cmd.Start())
	tb.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(2 * time.Minute); f.socket == nil; time.Sleep(20 * time.Millisecond) {
		port, err := os.ReadFile(filepath.Join(profile, "MarionetteActivePort"))
		if len(port) > 0 {
			f.socket, err = net.Dial("tcp", "127.0.0.1:"+strings.TrimSpace(string(port)))
		}
		if time.Now().After(deadline) {
			tb.Fatal("Firefox did not start: ", err)
		}
	}
	tb.Cleanup(func() { f.socket.Close() })
	f.replies = bufio.NewReader(f.socket)
	f.receive(new(any))
	f.Do("NewSession", map[string]any{})
	return f
}

func (f *Firefox) check(err error) {
	f.tb.Helper()
	if err != nil {
		f.tb.Fatal(err)
	}
}

// receive reads a message, which is its length, a colon and JSON.
func (f *Firefox) receive(message any) {
	var length int
	_, err := fmt.Fscanf(f.replies, "%d:", &length)
	f.check(err)
	text := make([]byte, length)
	_, err = io.ReadFull(f.replies, text)
	f.check(err)
	f.check(json.Unmarshal(text, message))
}

// Do runs a WebDriver command, such as "Navigate", and returns its value.
func (f *Firefox) Do(command string, parameters map[string]any) any {
	f.tb.Helper()
	text, err := json.Marshal([]any{0, 1, "WebDriver:" + command, parameters})
	f.check(err)
	_, err = fmt.Fprintf(f.socket, "%d:%s", len(text), text)
	f.check(err)
	var reply struct{ failure, result any }
	f.receive(&[]any{new(int), new(int), &reply.failure, &reply.result})
	if reply.failure != nil {
		f.tb.Fatal(command, ": ", reply.failure)
	}
	result, _ := reply.result.(map[string]any)
	return result["value"]
}
