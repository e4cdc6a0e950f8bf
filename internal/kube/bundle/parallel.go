package bundle

import (
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

const (
	// parallelism is as many requests as the cluster client has in flight.
	parallelism = 32
	maxFailures = 10
)

// Failures are the errors of one stage, one for each object.
type Failures []error

func (f Failures) Error() string { return errors.Join(f...).Error() }

// withFailure adds an error to a failure, or to several.
func withFailure(err, also error) error {
	if several, isSeveral := errors.AsType[Failures](err); isSeveral {
		return append(several, also)
	}
	return Failures{err, also}
}

// inParallel runs a step for every key, whether or not others fail. It returns the results in the keys' order.
func inParallel[Key, Result any](keys []Key, step func(Key) (Result, error)) ([]Result, error) {
	var group errgroup.Group
	group.SetLimit(parallelism)
	results := make([]Result, len(keys))
	failures := make(Failures, len(keys))
	for i, key := range keys {
		group.Go(func() error {
			results[i], failures[i] = step(key)
			return failures[i]
		})
	}
	if group.Wait() == nil {
		return results, nil
	}
	failures = slices.DeleteFunc(failures, func(err error) bool { return err == nil })
	if rest := len(failures) - maxFailures; rest > 0 {
		failures = append(failures[:maxFailures], fmt.Errorf("%d more objects failed", rest))
	}
	return results, failures
}

// firstOf runs a step for one key at once. It returns the result, and a step that gives that result again.
func firstOf[Result any](first string, step func(key string) (Result, error)) (Result, func(key string) (Result, error)) {
	result, err := step(first)
	return result, func(key string) (Result, error) {
		if key == first {
			return result, err
		}
		return step(key)
	}
}
