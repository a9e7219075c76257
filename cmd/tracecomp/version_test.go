package main

import (
	"runtime/debug"
	"testing"
)

func TestTheVersionNamesTheCommitOnce(t *testing.T) {
	revision := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef0123456789abcdef01234567"}}
	for want, info := range map[string]debug.BuildInfo{
		"v1.2.0, commit 0123456789ab":        {Main: debug.Module{Version: "v1.2.0"}, Settings: revision},
		"v0.0.0-20270101000000-0123456789ab": {Main: debug.Module{Version: "v0.0.0-20270101000000-0123456789ab"}, Settings: revision},
		"(devel)":                            {},
	} {
		if got := versionOf(&info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
