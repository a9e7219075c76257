package process

import (
	"os"
	"os/exec"
	"runtime"
	"testing"
)

func TestStates(t *testing.T) {
	child := exec.Command("sleep", "60")
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	ended, own := Of(child.Process.Pid), Of(os.Getpid())
	_ = child.Process.Kill()
	_ = child.Wait()
	states := map[ID]State{own: Running, ended: Gone, "other." + ended: Unknown, "": Unknown}
	if runtime.GOOS == "linux" {
		states[own+"1"] = Gone // an earlier process had the same pid
	}
	for id, want := range states {
		if got := id.State(); got != want {
			t.Errorf("%q is in state %d, want %d", id, got, want)
		}
	}
}
