// Package warmup shortens a launch by what it does before the other packages initialise.
// Go initialises a package once its imports are ready, so this one must import very little.
package warmup

import (
	"crypto/ecdh"
	"os"
	"runtime/debug"
)

// firstGCPercent puts the first collection off until the heap has 32 MiB, which a small plan never reaches.
// Otherwise there are two during initialisation alone. The package launch lowers it after that collection.
const firstGCPercent = 800

func init() {
	startedByTerraform := os.Getenv("PLUGIN_CLIENT_CERT") != ""
	if !startedByTerraform {
		return
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstGCPercent)
	}
	go buildTable()
}

// buildTable derives a public key, only for the table that this leaves behind. Terraform's certificate has a
// P-521 key, and Go builds that table at the first use of the curve, which takes as long as all initialisation.
func buildTable() {
	var one [66]byte
	one[len(one)-1] = 1
	_, _ = ecdh.P521().NewPrivateKey(one[:])
}
