package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/testkit/sharedtest"
)

// anchorsOf returns the names that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages, readme, changelog := manual(), filepath.Join(sharedtest.Root(), "README.md"), filepath.Join(sharedtest.Root(), "CHANGELOG.md")
	pages[changelog] = contentOf(changelog)
	listed := map[string]bool{readme: true}
	for page, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)#: ]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(text, -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			listed[target] = listed[target] || page == readme
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchorsOf(pages[target]), link[2]) {
				t.Errorf("%s: the link %s leads nowhere", page, link[0])
			}
		}
	}
	for page := range pages {
		if !listed[page] {
			t.Errorf("the README does not list %s", page)
		}
	}
}
