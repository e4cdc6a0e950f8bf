package track

// Action is what a plan does with a resource.
type Action int

// The actions.
const (
	Keep Action = iota
	// Store updates state and leaves the cluster alone.
	Store
	Update
	Replace
)

// facts are all that the choice of an action depends on.
type facts struct {
	// These are known from the configuration and the record.
	otherObject bool
	unknownBody bool
	edited      bool
	forceNew    bool
	reapply     bool
	restore     bool
	needsApply  bool
	unchecked   bool
	// origin is Imported or Moved, or else Foreign.
	origin State
	// otherCluster says that the object is, or may turn out to be, missing from the cluster of the apply.
	otherCluster bool

	// These take a survey, which parses the bodies and may ask the cluster.
	noBody    bool
	differs   bool
	immutable bool
}

// replacesOutright reports a replacement that no survey could prevent.
func (f facts) replacesOutright() bool {
	// An update cannot turn into a replacement at apply, so an unknown body counts as an edit.
	mayBeEdited := f.edited || f.unknownBody
	return f.otherObject || mayBeEdited && f.forceNew && f.origin == ""
}

// needsSurvey reports whether the first facts leave the action open.
func (f facts) needsSurvey() bool {
	if f.replacesOutright() || f.unknownBody {
		return false
	}
	return f.edited || f.reapply || f.restore || f.needsApply || f.unchecked || f.origin != "" || f.otherCluster
}

// decide chooses the action. The first rule that fits wins.
func decide(f facts) Action {
	switch {
	case f.replacesOutright(), f.immutable:
		return Replace
	case f.unknownBody:
		return Update
	case f.noBody && f.reapply:
		return Store
	case f.noBody:
		return Keep
	case f.differs, f.origin == Imported, f.otherCluster:
		return Update
	case f.origin == Moved:
		// The arguments of a moved resource are all new, which is no reason to write.
		return Store
	case f.reapply, f.needsApply:
		return Update
	case f.edited, f.restore:
		return Store
	}
	return Keep
}
