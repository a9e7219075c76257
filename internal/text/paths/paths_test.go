package paths_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/text/paths"
)

func namesOf(n paths.Names, all []string) string {
	var names []string
	for _, p := range all {
		names = append(names, n.Of(p))
	}
	return strings.Join(names, " ")
}

func TestFromCommonFolder(t *testing.T) {
	for groups, want := range map[string]string{
		"/home/me/app/main.c": "main.c",
		"/main.c":             "main.c",
		"/home/me/app/src/a.c /home/me/app/src/io/b.c":                   "a.c io/b.c",
		"/home/me/app/src/a.c /home/me/app/include/a.h":                  "src/a.c include/a.h",
		"/home/me/app/a.c /opt/petsc/src/ksp.c /home/you/lib/b.c":        "a.c ksp.c b.c",
		"/home/me/app/a.c /home/me/env/include/x/y.h":                    "a.c y.h",
		"/home/me/app/a.c | /home/me/lib/b/b.c /home/me/lib/c.c":         "a.c b/b.c c.c",
		"/home/me/app/util.c | /home/me/lib/util.c":                      "app/util.c lib/util.c",
		"/home/me/app/a.c a.c":                                           "app/a.c a.c",
		"/home/me/app/build/../a.c /home/me/app/a.c /home/me//app/./b.c": "a.c a.c b.c",
	} {
		var lists [][]string
		for group := range strings.SplitSeq(groups, "|") {
			lists = append(lists, strings.Fields(group))
		}
		if got := namesOf(paths.FromCommonFolder(lists...), slices.Concat(lists...)); got != want {
			t.Errorf("%s: got %s, want %s", groups, got, want)
		}
	}
}

func TestShortest(t *testing.T) {
	all := strings.Fields("/home/me/a/run/ /home/me/x/b/run /home/me/c.tcz ../d.tcz /")
	if got, want := namesOf(paths.Shortest(all), all), "a/run b/run c.tcz ../d.tcz /"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestPathsInTexts(t *testing.T) {
	for text, want := range map[string]string{
		"/home/me/a.c:12":                             "a.c:12",
		"/home/me/my app/prog is missing":             "prog is missing",
		"!$omp for @/home/me/c++/a.cc:3":              "!$omp for @a.cc:3",
		"/home/me/prog(main+0x1c), /lib/libc.so+0x29": "prog(main+0x1c), libc.so+0x29",
		"run<(lambda at /home/me/a.cc:3:9)>":          "run<(lambda at a.cc:3:9)>",
		"copied /home/me/a to b/c":                    "copied a to b/c",
	} {
		if got := paths.Shortest(paths.In(text)).Replace(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
	for _, text := range []string{"operator/", "operator /(a, b)", "1 / 2 / 3", "I/O on /scratch", "https://example.org/a/b", "src/io/a.c:3", "/scratch had slow I/O"} {
		if found := paths.In(text); found != nil {
			t.Errorf("%q has the paths %q", text, found)
		}
	}
}

func FuzzDifferentPathsKeepDifferentNames(f *testing.F) {
	f.Add("/a/b/x.c", "/c/b/x.c", "b/x.c")
	f.Add("/a/x", "/b/a/x", "/include/x")
	f.Fuzz(func(t *testing.T, a, b, c string) {
		all := []string{a, b, c}
		for _, names := range []paths.Names{paths.Shortest(all), paths.FromCommonFolder(all), paths.FromCommonFolder(all[:1], all[1:])} {
			if path.Clean(a) != path.Clean(b) && names.Of(a) == names.Of(b) {
				t.Errorf("%q and %q are both %q", a, b, names.Of(a))
			}
			if got := names.Replace(a); !strings.Contains(a, "/") && got != a {
				t.Errorf("%q became %q", a, got)
			}
		}
	})
}
