package cluster

import (
	"errors"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/notice"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// ErrMasked reports an attempt to send the mask of a password in that password's place.
var ErrMasked = errors.New("it holds a masked password or other secret, as yaml_body_parsed and object show one, so it was not sent. " +
	"Refer to the original value instead, or name its path in public_fields")

// refuseStandIns keeps from the cluster what state holds in place of a real value.
func refuseStandIns(t Target, payload []byte) error {
	texts := []string{string(payload)}
	if len(object.Markers(texts[0])) > 0 {
		return object.ErrMarker
	}
	if t.Ref().IsSecret() {
		body, _ := object.FromJSON(payload) // A JSON patch is no object, and has no data.
		texts = append(texts, object.Spellings(body["data"])...)
	}
	if slices.ContainsFunc(texts, notice.HasMaskedValue) {
		return ErrMasked
	}
	return nil
}
