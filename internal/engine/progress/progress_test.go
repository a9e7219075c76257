package progress

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestDescribe(t *testing.T) {
	for _, c := range []struct {
		done, total int64
		unit        Unit
		want        string
	}{
		{0, 100, Bytes, "4 s"},
		{400e6, 1000e6, Bytes, "40%, 100.0 MB/s, 6 s left"},
		{10e6, 0, Events, "2.5 million events/s, 4 s"},
		{3, 4, Steps, "75%, 2 s left"},
	} {
		var m Meter
		m.Expect(c.total, c.unit)
		m.Add(c.done)
		if got := m.Describe(4 * time.Second); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestALaterPassHasItsOwnRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Meter
		m.Expect(10e6, Events)
		time.Sleep(time.Minute)
		m.Expect(10e6, Events)
		time.Sleep(2 * time.Second)
		m.Add(4e6)
		if got := m.Describe(62 * time.Second); got != "pass 2, 40%, 2.0 million events/s, 3 s left" {
			t.Error(got)
		}
	})
}
