package packing

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing/blob"
	"github.com/kubemux/terraform-provider-kubemux/internal/settings"
	"github.com/kubemux/terraform-provider-kubemux/internal/tfvalue"
)

// privateKey is our entry in a resource's private state, which is a JSON object.
const privateKey = "kubemux"

// privateFormat is the version of that entry.
const privateFormat = 1

type private struct {
	Format int             `json:"format"`
	Record json.RawMessage `json:"record,omitempty"`
	// Bodies are keyed by digest, since Terraform may pair a state with another's private state.
	Bodies map[object.Digest]json.RawMessage `json:"bodies,omitempty"`
}

// Exchange is what travels beside one request about one resource.
type Exchange struct {
	layout  Layout
	storage settings.Storage
	private private
	// mu guards the unpacking of bodies: the objects of a bundle are handled side by side.
	mu sync.Mutex
	// bodies are those at hand: cut from the config, or unpacked and verified.
	bodies map[object.Digest][]byte
	// fromConfig are the bodies that the config supplied.
	fromConfig map[object.Digest]bool
	values     []tfvalue.Value
	asWritten  bool
	// Fresh says that the resource was just imported, so that packing it is no news to its user.
	Fresh bool
}

type exchangeKey struct{}

// From returns the exchange of the request being served.
func From(ctx context.Context) *Exchange {
	x, _ := ctx.Value(exchangeKey{}).(*Exchange)
	return x
}

// NewExchange opens a resource's private state. What other providers left there is dropped:
// the framework would refuse it.
func NewExchange(layout Layout, storage settings.Storage, data []byte) (*Exchange, error) {
	x := &Exchange{layout: layout, storage: storage, bodies: map[object.Digest][]byte{}, fromConfig: map[object.Digest]bool{}}
	var entries struct {
		Ours private `json:"kubemux"`
	}
	if json.Unmarshal(data, &entries) == nil {
		x.private = entries.Ours
	}
	if x.private.Format > privateFormat {
		return nil, fmt.Errorf("this resource's private state is in format %d, from a newer kubemux. Upgrade the provider", x.private.Format)
	}
	return x, nil
}

// frameworkPrivate returns the framework's own entries, whose names start with a dot.
func frameworkPrivate(data []byte) []byte {
	// Keys are sorted and a dot comes first, so the start tells, and the bodies need not be parsed.
	start := string(data[:min(len(data), 4)])
	if !strings.Contains(start, `".`) {
		return nil
	}
	var entries map[string]json.RawMessage
	if json.Unmarshal(data, &entries) != nil {
		return nil
	}
	delete(entries, privateKey)
	kept, _ := json.Marshal(entries)
	return kept
}

// Foreign reports whether the private state was not written by kubemux.
func (x *Exchange) Foreign() bool { return x.private.Format == 0 }

// Record decodes what the resource last stored with SetRecord. A record that cannot be read
// is as good as none: it is rebuilt from the cluster.
func (x *Exchange) Record(into any) { _ = json.Unmarshal(x.private.Record, into) }

// SetRecord stores the resource's own private state.
func (x *Exchange) SetRecord(record any) { x.private.Record, _ = json.Marshal(record) }

// KeepAsWritten stops this read from packing, so that a generated config holds the real body.
func (x *Exchange) KeepAsWritten() { x.asWritten = true }

const handlePrefix = "value "

// Handle returns the text that stands for a value within the framework. Equal values have equal handles.
func (x *Exchange) Handle(value tfvalue.Value) string {
	i := slices.IndexFunc(x.values, value.Equal)
	if i < 0 {
		i = len(x.values)
		x.values = append(x.values, value)
	}
	return handlePrefix + strconv.Itoa(i)
}

// Value is the reverse of Handle.
func (x *Exchange) Value(handle string) tfvalue.Value {
	if i, err := strconv.Atoi(strings.TrimPrefix(handle, handlePrefix)); err == nil && i < len(x.values) {
		return x.values[i]
	}
	return tfvalue.Value{}
}

// Packed reports whether a value is a stub.
func (x *Exchange) Packed(value tfvalue.Value) bool { return len(x.layout.Codec.Digests(value)) > 0 }

// Expand returns the body that a value stands for, or object.ErrNoBody.
func (x *Exchange) Expand(value tfvalue.Value) (tfvalue.Value, error) {
	return x.layout.Codec.Unpack(value, x.find)
}

// Stored returns a value as state should hold it under the current storage mode.
// A stub without a body stays what it is.
func (x *Exchange) Stored(value tfvalue.Value) tfvalue.Value {
	if x.asWritten {
		return value
	}
	mustExpand := x.Packed(value) && !x.layout.Codec.Keeps(value, x.storage)
	if !mustExpand {
		return x.pack(value, tfvalue.Value{})
	}
	expanded, err := x.Expand(value)
	if err != nil {
		return x.pack(value, tfvalue.Value{})
	}
	return expanded
}

// Repairable reports whether state lacks a body that it should hold, and that the config supplies.
func (x *Exchange) Repairable(stub tfvalue.Value) bool {
	return x.storage != settings.StorageHash && slices.ContainsFunc(x.layout.Codec.Digests(stub), func(digest object.Digest) bool {
		return x.private.Bodies[digest] == nil && x.fromConfig[digest]
	})
}

func (x *Exchange) pack(value, prior tfvalue.Value) tfvalue.Value {
	return x.layout.Codec.Pack(value, prior, x.storage, func(part []byte) object.Digest {
		digest := object.Sum(part)
		x.bodies[digest] = part
		x.fromConfig[digest] = true
		return digest
	})
}

func (x *Exchange) find(digest object.Digest) ([]byte, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if part, ok := x.bodies[digest]; ok {
		return part, nil
	}
	part, err := x.unpack(digest)
	if err != nil {
		return nil, err
	}
	x.bodies[digest] = part
	return part, nil
}

func (x *Exchange) unpack(digest object.Digest) ([]byte, error) {
	stored := x.private.Bodies[digest]
	if stored == nil {
		return nil, object.ErrNoBody
	}
	var packed blob.Blob
	if json.Unmarshal(stored, &packed) != nil {
		return nil, fmt.Errorf("%w: its chunks cannot be read", object.ErrNoBody)
	}
	part, err := packed.Unpack(digest)
	if err != nil && !errors.Is(err, blob.ErrNewerFormat) {
		err = fmt.Errorf("%w: %w", object.ErrNoBody, err)
	}
	return part, err
}

// Carry has the private state of a plan hold the bodies of a stub, which it otherwise leaves to the apply's config.
// If it has those of the last state, they stay instead.
func (x *Exchange) Carry(stub tfvalue.Value) error {
	if len(x.private.Bodies) > 0 {
		return nil
	}
	return x.keepOnly(stub)
}

// keepOnly makes private state hold the bodies of a stub, as far as they are at hand, and no others.
func (x *Exchange) keepOnly(stub tfvalue.Value) error {
	if x.storage == settings.StorageHash {
		x.private.Bodies = nil
		return nil
	}
	kept := map[object.Digest]json.RawMessage{}
	for _, digest := range x.layout.Codec.Digests(stub) {
		switch {
		case x.fromConfig[digest]:
			_, packed, err := blob.Pack(x.bodies[digest])
			if err != nil {
				return err
			}
			kept[digest], _ = json.Marshal(packed)
		case x.private.Bodies[digest] != nil:
			kept[digest] = x.private.Bodies[digest]
		}
	}
	x.private.Bodies = kept
	return nil
}

// encode returns private state: ours, beside the framework's.
func (x *Exchange) encode(framework []byte) []byte {
	entries := map[string]any{}
	_ = json.Unmarshal(framework, &entries) // It is empty or an object.
	x.private.Format = privateFormat
	entries[privateKey] = x.private
	data, _ := json.Marshal(entries)
	return data
}
