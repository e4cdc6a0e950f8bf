package chart

import (
	"context"
	"os"
	"testing"

	"k8s.io/apimachinery/pkg/version"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/chart/source"
)

func TestMain(m *testing.M) {
	RunIfWorker()
	os.Exit(m.Run())
}

// noCluster has no API and no object.
type noCluster struct{ questions []question }

func (*noCluster) enter()        {}
func (*noCluster) define([]file) {}

func (c *noCluster) answer(_ context.Context, q question) (answer, error) {
	c.questions = append(c.questions, q)
	return answer{}, nil
}

// jobOf renders a chart of one template.
func jobOf(template string, values ...string) job {
	return job{
		Files: []source.File{
			{Name: "Chart.yaml", Data: []byte("{apiVersion: v2, name: shop, version: 1.0.0}")},
			{Name: "templates/x.yaml", Data: []byte(template)},
		},
		Release: Release{Name: "shop", Namespace: "default", Revision: 1},
		Values:  Values{Files: values},
		Server:  version.Info{GitVersion: "v1.34.3-eks-1", Major: "1", Minor: "34+"},
	}
}

func mustRun(t *testing.T, j job) *output {
	t.Helper()
	result, err := j.inWorker(t.Context(), &noCluster{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}
