package kubectl

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func TestTheObjectsOfARenderOfFormat1Open(t *testing.T) {
	data, err := os.ReadFile("../internal/dev/acceptance/testdata/chart-1/terraform.tfstate")
	if err != nil {
		t.Fatal(err)
	}
	var state struct {
		Resources []struct {
			Instances []struct{ Attributes struct{ Rendered string } }
		}
	}
	if err := json.Unmarshal(data, &state); err != nil {
		t.Fatal(err)
	}
	last, err := openRendered(state.Resources[0].Instances[0].Attributes.Rendered)
	if err != nil {
		t.Fatal(err)
	}
	documents, err := last.documents()
	if err != nil || len(documents) != 1 || len(last.Pins) != 1 || len(last.Secret) != 1 {
		t.Fatalf("it has the objects %v, the pins %v and the error %v", documents, last.Pins, err)
	}
}

func TestARenderOfALaterFormatIsRefused(t *testing.T) {
	// Any field may have another type there.
	_, err := openRendered(`{"format": 2, "pins": []}`)
	if err == nil || !strings.Contains(err.Error(), "newer kubemux") {
		t.Fatalf("the error is %v", err)
	}
}
