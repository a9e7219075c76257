package compat

import "testing"

func TestOnlyAdditionsAreAllowed(t *testing.T) {
	const (
		key  = `<key id="a" for="node"/>` + "\n"
		node = `<node><data key="a">1</data></node>` + "\n"
	)
	for _, c := range []struct {
		compare          Comparison
		release, current string
		same             bool
	}{
		{Exact, "a\nb\n", "a\nb\n", true},
		{Exact, "a\n", "a\nb\n", false},
		{Exact, "a\nb\n", "a\n", false},
		{Text, "a\nb\n", "a\nnew\nb\nnew\n", true},
		{Text, "a\nb\n", "b\na\n", false},
		{JSON, `{"a":[{"b":1}],"c":2}`, `{"new":[{}],"a":[{"b":1,"new":0}],"c":2}`, true},
		{JSON, `{"a":9007199254740993}`, `{"a":9007199254740992}`, false},
		{JSON, `{"a":1,"b":2}`, `{"a":1}`, false},
		{JSON, `{"a":[1]}`, `{"a":[1,2]}`, false},
		{JSON, `{"a":[1],"b":1}`, `{"a":[1],"b":"1"}`, false},
		{JSON, `{"a":1}`, ``, false},
		{GraphML, key + node, key + `<key id="b" for="node"/>` + "\n" + `<node><data key="b">x</data><data key="a">1</data></node>` + "\n", true},
		{GraphML, key + node, key + `<node><data key="a">2</data></node>` + "\n", false},
		{GraphML, key + "<node></node>\n", key + node, false},
		{GraphML, key + node, key + node + node, false},
		{DOT, `n1 [ a=1 b="x c=\""]`, `n1 [ a=1 new="y\" ]" b="x c=\"" more=2]`, true},
		{DOT, `n1 [ a=1 b="x"]`, `n1 [ a=1]`, false},
	} {
		if err := c.compare([]byte(c.release), []byte(c.current)); (err == nil) != c.same {
			t.Errorf("%q against %q: got %v", c.release, c.current, err)
		}
	}
}
