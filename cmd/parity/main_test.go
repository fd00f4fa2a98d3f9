package main

import (
	"io"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/parity/parity/assertions"
	"github.com/parity/parity/internal/testkit/suitetest"
)

func TestMain(m *testing.M) { testscript.Main(withOwnCache{m}, map[string]func(){"parity": main}) }

type withOwnCache struct{ *testing.M }

func (m withOwnCache) Run() int { return suitetest.Main(m.M) }

func TestScripts(t *testing.T) { suitetest.Run(t) }

func TestEveryCommandHasAnExample(t *testing.T) {
	for _, command := range rootCommand().Commands() {
		if !strings.Contains(command.Example, "parity "+command.Name()) {
			t.Errorf("parity %s has no example", command.Name())
		}
	}
}

func TestDoctorNamesWhatIsNotFingerprinted(t *testing.T) {
	got := diagnosis([]assertions.Ability{{Subject: "text", Fingerprinted: true}, {Subject: "json"}, {Subject: "date", Fingerprinted: true},
		{Subject: "float", Wrong: "prints 0.1 as 0"}, {Subject: "time", Garbled: true, Wrong: "sends 1 as 2"}})
	const want = `
  fingerprinted: text, date
  fetched: json
  fetched: float (prints 0.1 as 0)
  cannot be compared: time (sends 1 as 2)`
	if got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestColourAndProgressOnATerminal(t *testing.T) {
	for _, c := range []struct {
		environment      string
		colour, progress bool
	}{
		{"TERM=xterm", true, true},
		{"NO_COLOR=1", false, true},
		{"TERM=dumb", false, false},
	} {
		command := exec.Command("parity", "run", "../../features/shop/orders.feature")
		command.Env = append(command.Environ(), "TERM=xterm", "NO_COLOR=", c.environment)
		terminal, err := pty.Start(command)
		if err != nil {
			t.Skip("no pseudo-terminal:", err)
		}
		output, _ := io.ReadAll(terminal) // it ends in an error when the command does
		_, _ = terminal.Close(), command.Wait()
		text := string(output)
		afterProgress := text[max(0, strings.LastIndex(text, clearLine)):]
		if command.ProcessState.ExitCode() != 1 || strings.Contains(text, "\x1b[1;31mFAILED") != c.colour ||
			strings.Contains(text, "1 of 2 done") != c.progress || strings.Contains(afterProgress, "checking…") {
			t.Errorf("%s: want colour %t and progress %t, got %s and\n%q", c.environment, c.colour, c.progress, command.ProcessState, text)
		}
	}
}
