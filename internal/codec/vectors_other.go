//go:build !amd64

package codec

// Without vector code, the plain loops do everything.

var useVectors = false

func thinVectors(_, _ []float32) int                                  { return 0 }
func quantiseVectors(_, _, _ []float32, _ []uint32, _ *quantiser) int { return 0 }
func reconstructVectors(_, _ []float32, _ []uint32, _ *quantiser) int { return 0 }
func takePlaneVectors([]byte, []uint32, int) (done int, used uint32)  { return 0, 0 }
func addPlaneVectors([]uint32, []byte, int) int                       { return 0 }
