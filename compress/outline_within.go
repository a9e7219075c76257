package compress

import "github.com/tracecomp/tracecomp/trace"

// Within names the innermost function that the steps from first up to but without end all lie in.
// It is empty without whole stacks.
func (o *Outlined) Within(first, end int) string {
	if !o.FromStacks() {
		return ""
	}
	t := o.Execution().Trace()
	common := t.OwnFrames(o.Step(first).Site)
	for id := first + 1; id < end; id++ {
		common = commonFrames(common, t.OwnFrames(o.Step(id).Site))
	}
	if len(common) == 0 {
		return ""
	}
	return common[0].Short()
}

// commonFrames returns the outer frames of a, from the innermost function that b is in too.
func commonFrames(a, b []trace.Frame) []trace.Frame {
	i, j := len(a), len(b)
	for i > 0 && j > 0 && a[i-1].Scope() == b[j-1].Scope() {
		i, j = i-1, j-1
		if a[i].Place() != b[j].Place() {
			break
		}
	}
	return a[i:]
}
