package trace

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecomp/tracecomp/internal/run/intern"
	"github.com/tracecomp/tracecomp/internal/text/paths"
)

// systemFolder stands for /usr in the name of a system's source file.
const systemFolder = "<system>/"

// pathSet is the paths that a trace names.
type pathSet struct {
	// Sources are by module, since a program and its libraries are built in different places.
	Sources map[string]map[string]bool
	// Data are the files that the program opened, and InText the paths within sites, regions and notes.
	Data, InText map[string]bool
}

// shortenPaths leaves no absolute path in the trace. Every format and every output pass through here.
func (t *Trace) shortenPaths() {
	var groups [][]string
	all := t.gatherPaths()
	for _, module := range slices.Sorted(maps.Keys(all.Sources)) {
		groups = append(groups, slices.Sorted(maps.Keys(all.Sources[module])))
	}
	sources := paths.FromCommonFolder(groups...)
	for _, frames := range t.frames {
		for i := range frames {
			frames[i].File = sources.Of(markSystemFile(frames[i].File))
		}
	}
	data := paths.FromCommonFolder(slices.Sorted(maps.Keys(all.Data)))
	for i := range t.comms {
		driver, file := cutDriver(t.comms[i].Path)
		t.comms[i].Path = driver + data.Of(file)
	}
	if len(all.InText) > 0 {
		t.rewriteTexts(paths.Shortest(slices.Sorted(maps.Keys(all.InText))).Replace)
	}
}

func (t *Trace) gatherPaths() pathSet {
	all := pathSet{Sources: map[string]map[string]bool{}, Data: map[string]bool{}, InText: map[string]bool{}}
	sourcesOf := func(module string) map[string]bool {
		if all.Sources[module] == nil {
			all.Sources[module] = map[string]bool{}
		}
		return all.Sources[module]
	}
	for _, frames := range t.frames {
		for _, f := range frames {
			if f.File != "" {
				sourcesOf(f.Module)[markSystemFile(f.File)] = true
			}
		}
	}
	for _, c := range t.comms {
		_, file := cutDriver(c.Path)
		all.Data[file] = true
	}
	t.rewriteTexts(func(text string) string {
		for _, path := range paths.In(text) {
			all.InText[path] = true
		}
		return text
	})
	return all
}

// rewriteTexts passes each text that may hold a path through a function.
func (t *Trace) rewriteTexts(rewrite func(string) string) {
	t.names.sites = renamed(t.names.sites, rewrite)
	t.names.entered = renamed(t.names.entered, func(entered string) string { return renameRegions(entered, rewrite) })
	for i := range t.notes {
		t.notes[i].Text = rewrite(t.notes[i].Text)
	}
	var moved []string
	for site, frames := range t.frames {
		for i := range frames {
			frames[i].Function, frames[i].Module = rewrite(frames[i].Function), rewrite(frames[i].Module)
		}
		if rewrite(site) != site {
			moved = append(moved, site)
		}
	}
	slices.Sort(moved)
	for _, site := range moved {
		t.frames[rewrite(site)] = t.frames[site]
		delete(t.frames, site)
	}
}

// renamed changes no entry, since the table that interned them still has them.
func renamed(entries []*intern.Entry[struct{}], rename func(string) string) []*intern.Entry[struct{}] {
	var changed []*intern.Entry[struct{}]
	for i, e := range entries {
		if name := rename(e.Name); name != e.Name {
			if changed == nil {
				changed = slices.Clone(entries)
			}
			changed[i] = &intern.Entry[struct{}]{Name: name, ID: e.ID}
		}
	}
	if changed == nil {
		return entries
	}
	return changed
}

func markSystemFile(file string) string {
	if strings.HasPrefix(file, "/usr/include/") || strings.HasPrefix(file, "/usr/lib/") {
		return systemFolder + strings.TrimPrefix(file, "/usr/")
	}
	return file
}

var driverPrefix = regexp.MustCompile(`^\w+:`)

// cutDriver takes off the prefix with which a program chooses MPI's file system, as in "lustre:/scratch/a".
func cutDriver(path string) (driver, file string) {
	driver = driverPrefix.FindString(path)
	return driver, path[len(driver):]
}

// sameName reports whether a marker names a site or region. Either may have paths that the other has shortened.
func sameName(marker, name string) bool {
	if !strings.Contains(marker, "/") && !strings.Contains(name, "/") {
		return marker == name
	}
	return cmp.Or(marker == name, paths.WithoutFolders(marker) == name, marker == paths.WithoutFolders(name),
		strings.HasPrefix(name, "/") && strings.HasSuffix(name, "/"+marker))
}
