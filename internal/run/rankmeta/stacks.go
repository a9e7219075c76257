package rankmeta

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/tracecomp/tracecomp/trace"
)

// stackStart starts a line that adds a stack to the rank's call tree.
const stackStart = `{"stack":"`

// Stack is a frame, and the hash of its caller's stack. A script's frame has its function, file and line, and any other its module and offset.
type Stack struct {
	trace.Frame
	Caller string
}

// ReadStacks adds a rank's stacks to those that are known, by their hashes. Damage is left to DefineComms to report.
func ReadStacks(folder string, rank int, known map[string]Stack) {
	text, _ := os.ReadFile(pathOf(folder, rank))
	for line := range bytes.Lines(text) {
		rest, isStack := bytes.CutPrefix(line, []byte(stackStart))
		hash, _, _ := bytes.Cut(rest, []byte(`"`))
		if _, isKnown := known[string(hash)]; !isStack || isKnown {
			continue
		}
		if s := new(Stack); json.Unmarshal(line, s) == nil {
			known[string(hash)] = *s
		}
	}
}
