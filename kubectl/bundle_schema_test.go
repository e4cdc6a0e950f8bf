package kubectl

import (
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/bundle"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
	"github.com/kubemux/terraform-provider-kubemux/internal/packing"
)

func TestAJobThatAnOldInventorySaysHasRunStaysFinished(t *testing.T) {
	const job, other = "apiVersion=batch/v1,kind=Job,namespace=shop,name=once", "apiVersion=v1,kind=Secret,namespace=shop,name=x"
	old := bundle.Inventory{job: "uid-1 ran abc", other: "uid-2"}
	state := packing.State{"status": object.JSON(statusPartlyCreated), "inventory": object.JSON(string(object.JSON(old)))}
	if err := bundleLayout().Upgrade(nil, 0, state); err != nil {
		t.Fatal(err)
	}
	if got, want := state.Text("inventory"), string(object.JSON(bundle.Inventory{job: "uid-1", other: "uid-2"})); got != want {
		t.Errorf("the inventory is %s, not %s", got, want)
	}
	// This is what an apply that has just run that Job records.
	ran := bundle.StoredMember{ID: job, Stored: track.Stored{UID: "uid-1"}, Digest: "abc", Expires: true}
	record := bundle.Open(bundle.Stored{Members: map[string]bundle.StoredMember{job: ran}}, bundle.Inventory{job: "uid-1"}, nil)
	if got, want := state.Text("finished_jobs"), string(object.JSON(record.FinishedJobs())); got != want {
		t.Errorf("finished_jobs is %s, not %s", got, want)
	}
}
