package fields

import "github.com/kubemux/terraform-provider-kubemux/internal/kube/object"

// Leaving a field out of an apply deletes it, and sending its configured value undoes what
// others did. So an ignored field is sent with its live value, until its configured one changes.

// Held tells that of a body which state does not hold. It maps a digest of the name of each ignored field to one of its configured value.
type Held map[string]string

// Held returns the record of the body's ignored fields.
func (n *Node) Held(salt string) Held {
	held := Held{}
	var walk func(*Node)
	walk = func(n *Node) {
		switch {
		case n.ignored == object.Apart, n.Desired.Data == nil:
		case n.Ignored() && n.isHeldWhole():
			held[Digest(salt, n.heldName())] = Digest(salt, n.Desired.Data)
		default:
			for _, child := range n.Children() {
				walk(child)
			}
		}
	}
	walk(n)
	return held
}

// Unchanged reports whether a field is configured as the record has it.
func (h Held) Unchanged(salt string, n *Node) bool {
	// A record of version 1 names every field by its position.
	for _, name := range []string{n.heldName(), n.Path().String()} {
		if before, known := h[Digest(salt, name)]; known {
			return before == Digest(salt, n.Desired.Data)
		}
	}
	// It has only now become ignored.
	return !n.governed()
}

func (n *Node) heldName() string {
	if n.InAtomic {
		return n.Path().String()
	}
	return n.id()
}

// isHeldWhole reports whether an ignored field is held as one value. A mapping is held key by key, and a new item is added.
func (n *Node) isHeldWhole() bool {
	if n.Desired.fields() != nil {
		return object.IsEmpty(n.Desired.Data) && !IsShared(n.Path())
	}
	return !n.IsItem() || n.Live.Data != nil
}

func (m *merger) keepsLiveValue(n *Node) bool {
	switch {
	case m.Adopts:
		return n.Live.Data != nil && !n.governed()
	case m.Unchanged != nil:
		return m.Unchanged(n)
	}
	return object.Equal(n.Last.Data, n.Desired.Data)
}
