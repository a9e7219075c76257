package demangle_test

import (
	"strings"
	"testing"

	"github.com/tracecomp/tracecomp/internal/text/demangle"
)

// The spellings of C++ names are those of `c++filt --no-params`, without template arguments.
func TestSites(t *testing.T) {
	for _, c := range []struct{ site, whole, short string }{
		{"_ZN9LAMMPS_NS9CommBrick12forward_commEi+0x34c", "LAMMPS_NS::CommBrick::forward_comm+0x34c", "CommBrick::forward_comm"},
		{"_Z8exchangeIdEvPT_+0x1f", "exchange+0x1f", "exchange"},
		{"__halo_MOD_swap_faces+0x20", "halo::swap_faces+0x20", "halo::swap_faces"},
		{"halo_mp_swap_faces_+0x20", "halo::swap_faces+0x20", "halo::swap_faces"},
		{"solve._omp_fn.0+0x12", "solve._omp_fn.0+0x12", "solve"},
		{"libpetsc_real.so.3.18+0x85f053", "libpetsc_real.so.3.18+0x85f053", "libpetsc_real+0x85f053"},
		{"hpcc+0x146f5", "hpcc+0x146f5", "hpcc+0x146f5"},
		{"main;_Z4stepv;_ZN4mesh4swapEv", "main;step;mesh::swap", "main;step;mesh::swap"},
		{"halo.c:41", "halo.c:41", "halo.c:41"},
		{"_Znot_a_name", "_Znot_a_name", "_Znot_a_name"},
	} {
		if whole, short := demangle.Site(c.site), demangle.Short(c.site); whole != c.whole || short != c.short {
			t.Errorf("%s: got %q and %q, want %q and %q", c.site, whole, short, c.whole, c.short)
		}
	}
}

func FuzzSite(f *testing.F) {
	f.Add("_ZN9LAMMPS_NS9CommBrick12forward_commEi+0x34c")
	f.Add("__a_MOD_b;c_mp_d_")
	f.Fuzz(func(t *testing.T, site string) {
		if short := demangle.Short(site); len(short) > len(site)+1024*strings.Count(site, "_Z") {
			t.Errorf("%d bytes became %d", len(site), len(short))
		}
	})
}
