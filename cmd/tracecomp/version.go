package main

import (
	"cmp"
	"runtime/debug"
	"strings"
)

// A release sets these through the linker.
var release, commit string

func version() string {
	info, _ := debug.ReadBuildInfo()
	return versionOf(cmp.Or(info, new(debug.BuildInfo)))
}

// versionOf adds the commit to the version. Go's version of an untagged commit ends in that already.
func versionOf(info *debug.BuildInfo) string {
	const shortHash = 12
	name, hash := cmp.Or(release, info.Main.Version, "(devel)"), commit
	for _, setting := range info.Settings {
		if setting.Key == "vcs.revision" {
			hash = cmp.Or(hash, setting.Value)
		}
	}
	if hash = hash[:min(len(hash), shortHash)]; strings.Contains(name, hash) {
		return name
	}
	return name + ", commit " + hash
}
