// Package paths gives absolute paths short names, so that no output tells the user's folders.
// Different paths keep different names.
package paths

import (
	"path"
	"slices"
	"strings"
)

// Names maps absolute paths to short names.
type Names map[string]string

// Of returns a path's short name, or the path if it has none.
func (n Names) Of(path string) string {
	if name, known := n[path]; known {
		return name
	}
	return path
}

// Shortest names each absolute path by its last element.
// Where two would have one name, each takes as many of its folders as tell them apart.
func Shortest(paths []string) Names {
	return distinct(paths, func(string) int { return 1 })
}

// FromCommonFolder names the absolute paths of each group from the folder that they have in common.
// Paths that part within their first two folders, such as /home/me and /opt/lib, have none in common.
func FromCommonFolder(groups ...[]string) Names {
	kept := map[string]int{}
	for _, group := range groups {
		for _, tree := range treesOf(group) {
			common := folderOf(tree[0])
			for _, p := range tree {
				common = commonStart(common, folderOf(p))
			}
			for _, p := range tree {
				if kept[p] == 0 {
					kept[p] = len(elementsOf(p)) - len(common)
				}
			}
		}
	}
	return distinct(slices.Concat(groups...), func(p string) int { return kept[p] })
}

// treesOf sorts a group's absolute paths into those that belong together. An installed library's headers
// are a tree of their own, or else the common folder would rise above the program's.
func treesOf(group []string) map[string][]string {
	const topFolders = 2
	holdsSources := map[string]bool{}
	for _, p := range group {
		if isAbsolute(p) && !strings.Contains(p, "/include/") {
			for folder := path.Dir(p); !holdsSources[folder]; folder = path.Dir(folder) {
				holdsSources[folder] = true
			}
		}
	}
	trees := map[string][]string{}
	for _, p := range group {
		if !isAbsolute(p) {
			continue
		}
		folder := folderOf(p)
		key := path.Join(folder[:min(len(folder), topFolders)]...)
		if prefix, _, isHeader := strings.Cut(p, "/include/"); isHeader && !holdsSources[path.Clean(prefix)] {
			key = prefix + "/include"
		}
		trees[key] = append(trees[key], p)
	}
	return trees
}

// distinct names each absolute path by its last elements: as many as it keeps, or more if another has that name.
func distinct(paths []string, keeps func(path string) int) Names {
	names := Names{}
	taken := map[string]bool{} // by relative paths, which stay as they are
	kept := map[string]int{}
	for _, p := range paths {
		if !isAbsolute(p) {
			taken[p] = true
		} else if clean := path.Clean(p); kept[clean] == 0 {
			kept[clean] = keeps(p)
		}
	}
	for clash := true; clash; {
		users := map[string]int{}
		for p, n := range kept {
			names[p] = lastElements(p, n)
			users[names[p]]++
		}
		clash = false
		for p := range kept {
			if name := names[p]; name != p && (users[name] > 1 || taken[name]) {
				kept[p] += 1 + kept[p]/16 // longer steps bound the rounds for absurdly deep paths
				clash = true
			}
		}
	}
	for _, p := range paths {
		if isAbsolute(p) {
			names[p] = names[path.Clean(p)]
		}
	}
	return names
}

func isAbsolute(p string) bool {
	const longest = 4096 // Linux's limit
	return path.IsAbs(p) && len(p) <= longest
}

func lastElements(p string, n int) string {
	elements := elementsOf(p)
	if n > len(elements) || p == "/" {
		return p
	}
	return path.Join(elements[len(elements)-n:]...)
}

func elementsOf(p string) []string { return strings.Split(path.Clean(p)[1:], "/") }

func folderOf(p string) []string {
	elements := elementsOf(p)
	return elements[:len(elements)-1]
}

func commonStart(a, b []string) []string {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return a[:n]
}
