package track

import (
	"encoding/json"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/fields"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

func opened(t *testing.T, text string) *Record {
	t.Helper()
	var stored Stored
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		t.Fatal(err)
	}
	return Open(stored)
}

func TestARecordOfAnEarlierReleaseOpensInItsState(t *testing.T) {
	for text, want := range map[string]State{
		`{}`:                                 Foreign,
		`{"uid":"a"}`:                        Foreign,
		`{"live_uid":"a","rules":"r"}`:       Foreign,
		`{"origin":"imported","fresh":true}`: Imported,
		`{"origin":"moved"}`:                 Moved,
		`{"unowned":true}`:                   Unwritten,
		`{"uid":"a","rules":"r"}`:            Earlier,
		`{"uid":"a","rules":"r","verified":true,"unowned":true}`: Earlier,
		`{"uid":"a","verified":true,"expired":true}`:             Expired,
		`{"version":2,"uid":"a","rules":"r"}`:                    Foreign,
	} {
		record := opened(t, text)
		if record.State() != want {
			t.Errorf("%s opens as %q, not %q", text, record.State(), want)
		}
		if again := opened(t, string(object.JSON(record.Stored()))); again.State() != want {
			t.Errorf("%s is %q once it was stored again", text, again.State())
		}
	}
}

func TestAnUpgradeKeepsAllThatARecordKnew(t *testing.T) {
	const known = `"uid":"a","live_uid":"b","namespaced":false,"rewrites":{"c":"d"},"held":{"e":"f"},"written":"g",` +
		`"seen":"h","rules":"i","drift":["j"],"drifted":["k"],"content":"l","unchecked":true,"pending":true,"fresh":true}`
	got := string(object.JSON(opened(t, `{"origin":"moved",`+known).Stored()))
	if got != `{"version":2,"state":"moved",`+known {
		t.Errorf("the record is %s", got)
	}
}

func TestTheKeptItemsOfAnEarlierReleaseAreShortenedAndSorted(t *testing.T) {
	record := opened(t, `{"uid":"a","rules":"r","kept":["000000000000000011111111","ffffffffffffffff11111111"]}`)
	if got := string(object.JSON(record.Stored().Kept)); got != `["//////////8","AAAAAAAAAAA"]` {
		t.Errorf("the kept items are %s", got)
	}
}

func TestAnIgnoredFieldOfAnEarlierReleaseIsStillHeld(t *testing.T) {
	record := opened(t, `{"uid":"a","rules":"r","held":{"data.key":"`+fields.Digest("a", "first")+`"}}`)
	for value, want := range map[string]bool{"first": true, "second": false} {
		body := object.Object{"data": map[string]any{"key": value}}
		if got := record.stored.Held.Unchanged("a", fields.Pair(nil, body, nil, fields.Rules{}).Child("data").Child("key")); got != want {
			t.Errorf("%s counts as unchanged: %v", value, got)
		}
	}
}

func TestOnlyAnAppliedRecordInOrderIsAtRest(t *testing.T) {
	if !Open(Stored{UID: "a"}).AtRest() {
		t.Error("an applied record is not at rest")
	}
	for name, stored := range map[string]Stored{
		"inherited":  {},
		"adopted":    {UID: "a", State: Imported},
		"drifted":    {UID: "a", Drifted: []string{"data.key"}},
		"pending":    {UID: "a", Pending: true},
		"unchecked":  {UID: "a", Unchecked: true},
		"state only": {UID: "a", Planned: Store},
	} {
		if Open(stored).AtRest() {
			t.Errorf("a record that is %s is at rest", name)
		}
	}
}

func TestAMoveWithoutAWriteStillRemovesNothingThatItDoesNotKnow(t *testing.T) {
	var record Record
	record.Adopt(Moved)
	record.KeepObject()
	if record.State() != Unwritten || record.unwanted(fields.Change{Kind: fields.Added}) {
		t.Errorf("the record is %q, or would remove an addition", record.State())
	}
	if !record.past(nil, Body{}, engine.Method{}, nil).Adopted {
		t.Error("without the last body, the next apply is no adoption")
	}
}
