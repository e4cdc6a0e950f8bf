// Package charts tests kubectl_chart beside real Helm and real helm_release, on any folder of charts.
// It has only tests, which make test-charts runs.
package charts
