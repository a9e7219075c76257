package demangle_test

import (
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/text/demangle"
)

// The spellings of C++ names are those of `c++filt --no-params`, without template arguments.
func TestSites(t *testing.T) {
	for _, c := range []struct{ site, whole string }{
		{"_ZN9LAMMPS_NS9CommBrick12forward_commEi+0x34c", "LAMMPS_NS::CommBrick::forward_comm+0x34c"},
		{"_Z8exchangeIdEvPT_+0x1f", "exchange+0x1f"},
		{"__halo_MOD_swap_faces+0x20", "halo::swap_faces+0x20"},
		{"halo_mp_swap_faces_+0x20", "halo::swap_faces+0x20"},
		{"solve._omp_fn.0+0x12", "solve._omp_fn.0+0x12"},
		{"libpetsc_real.so.3.18+0x85f053", "libpetsc_real.so.3.18+0x85f053"},
		{"hpcc+0x146f5", "hpcc+0x146f5"},
		{"main;_Z4stepv;_ZN4mesh4swapEv", "main;step;mesh::swap"},
		{"halo.c:41", "halo.c:41"},
		{"_Znot_a_name", "_Znot_a_name"},
	} {
		if whole := demangle.Site(c.site); whole != c.whole {
			t.Errorf("%s: got %q, want %q", c.site, whole, c.whole)
		}
	}
}

func FuzzSite(f *testing.F) {
	f.Add("_ZN9LAMMPS_NS9CommBrick12forward_commEi+0x34c")
	f.Add("__a_MOD_b;c_mp_d_")
	f.Fuzz(func(t *testing.T, site string) {
		if whole := demangle.Site(site); len(whole) > len(site)+1024*strings.Count(site, "_Z") {
			t.Errorf("%d bytes became %d", len(site), len(whole))
		}
	})
}
