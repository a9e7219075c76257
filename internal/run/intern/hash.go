package intern

// Hash is for finding a list among those that were seen before. Unequal lists may have the same.
func Hash(list []int32) uint64 {
	const fnvPrime = 0x100000001b3
	hash := uint64(len(list))
	for _, n := range list {
		hash = (hash ^ uint64(n)) * fnvPrime
	}
	return hash
}
