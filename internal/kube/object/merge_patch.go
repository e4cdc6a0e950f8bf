package object

// MergePatch returns the RFC 7386 patch that turns one object into another.
// The library's version passes large integers through float64.
func MergePatch(from, to Object) Object {
	patch := Object{}
	for key, value := range to {
		switch {
		case Equal(value, from[key]):
		case to.Map(key) != nil && from.Map(key) != nil:
			if nested := MergePatch(from.Map(key), to.Map(key)); len(nested) > 0 {
				patch.Set(nested, key)
			}
		default:
			patch[key] = value
		}
	}
	for key, value := range from {
		if _, wanted := to[key]; !wanted && value != nil {
			patch[key] = nil
		}
	}
	return patch
}
