package settings

// Key names something that a resource keeps for a later call of the same run. Terraform gives the
// create half of a replacement no state, and what is kept here is in no plan file.
type Key[Kept any] string

// Keep stores something until the provider ends.
func (k Key[Kept]) Keep(s *Shared, kept Kept) { s.current().kept.Store(k, kept) }

// Find returns what was kept, or the zero value.
func (k Key[Kept]) Find(s *Shared) Kept {
	stored, _ := s.current().kept.Load(k)
	kept, _ := stored.(Kept)
	return kept
}
