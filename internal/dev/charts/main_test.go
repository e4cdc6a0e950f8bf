package charts

import (
	"flag"
	"os"
	"testing"

	"github.com/kubemux/terraform-provider-kubemux/internal/dev/acctest"
)

var folder = flag.String("charts", "", "a folder of charts to test instead of those in testdata")

func TestMain(m *testing.M) { os.Exit(acctest.Main(m)) }

func must[T any](value T, err error) func(testing.TB) T { return acctest.Must(value, err) }
