package settings

import (
	"cmp"
	"fmt"
)

// Storage is the value of state_storage.
type Storage string

// The ways to keep large bodies in state.
const (
	// StorageAuto packs large CRDs and bundles.
	StorageAuto Storage = "auto"
	// StoragePacked packs every large body.
	StoragePacked Storage = "packed"
	// StorageHash keeps only the digest of every large body.
	StorageHash Storage = "hash"
	// StorageFull keeps every body as written.
	StorageFull Storage = "full"
)

func parseStorage(value string) (Storage, error) {
	switch storage := Storage(cmp.Or(value, string(StorageAuto))); storage {
	case StorageAuto, StoragePacked, StorageHash, StorageFull:
		return storage, nil
	}
	return "", fmt.Errorf("state_storage (or KUBEMUX_STATE_STORAGE) is %q. Set it to auto, packed, hash or full", value)
}

// Packs reports whether a large body is packed, given whether it is of a sort that auto packs.
func (s Storage) Packs(byDefault bool) bool {
	return s != StorageFull && (byDefault || s != StorageAuto)
}
