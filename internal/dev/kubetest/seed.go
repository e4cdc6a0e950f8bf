package kubetest

import (
	"os"
	"strconv"
)

// Seed returns the seed of the tests that run a sample: KUBEMUX_TEST_SEED, in hex as a commit is named, or else 1.
func Seed() uint64 {
	seed, err := strconv.ParseUint(os.Getenv("KUBEMUX_TEST_SEED"), 16, 64)
	if err != nil {
		return 1
	}
	return seed
}
