package chart

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// fatalPrefix starts the line in which Go's runtime says why it ends a program.
const fatalPrefix = "fatal error: "

// maxTime bounds a worker, without the time in which it waits for the cluster. Tests shorten it.
var maxTime = 20 * time.Second

// workers has a place for each processor, so that ten charts at once do not use up each other's time.
var workers = make(chan struct{}, runtime.GOMAXPROCS(0))

// listener is the provider's part in a job.
type listener interface {
	enter()
	define(definitions []file)
	answer(ctx context.Context, q question) (answer, error)
}

// RenderError reports a chart that Helm's engine refuses, or whose output is no YAML.
type RenderError struct {
	Cause string
	// keyless is failure.Keyless.
	keyless slot
	// byEngine says that the words are Helm's or the chart's, and inTemplate that a template was running.
	byEngine, inTemplate bool
}

func (e *RenderError) Error() string { return e.Cause }

// inWorker runs a job in a new process.
func (j job) inWorker(ctx context.Context, cluster listener) (*output, error) {
	select {
	case workers <- struct{}{}:
		defer func() { <-workers }()
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	w, err := startWorker(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot start a process for the render: %w", err)
	}
	defer w.end()
	// If the worker has died, reading says so.
	_ = w.outgoing.Encode(j)
	return w.follow(ctx, cluster)
}

// worker is the provider's end of the pipes.
type worker struct {
	process  *exec.Cmd
	outgoing *gob.Encoder
	incoming *gob.Decoder
	// log has what Helm logs, which may quote values, and the report of a crash.
	log bytes.Buffer
	// template is the file that was started last.
	template string
}

func startWorker(ctx context.Context) (*worker, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	w := &worker{process: exec.CommandContext(ctx, program, workerFlag), template: "the chart or its values"}
	// A date must read the same on the machines of a plan and of its apply.
	w.process.Env = []string{"TZ=UTC"}
	w.process.Stderr = &w.log
	in, inErr := w.process.StdinPipe()
	out, outErr := w.process.StdoutPipe()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, err
	}
	w.outgoing = gob.NewEncoder(in)
	w.incoming = gob.NewDecoder(out)
	return w, w.process.Start()
}

// kill has nothing to do if the worker has ended by itself.
func (w *worker) kill() { _ = w.process.Process.Kill() }

func (w *worker) end() {
	w.kill()
	_ = w.process.Wait() // Its last message has told how it went.
}

func (w *worker) follow(ctx context.Context, cluster listener) (*output, error) {
	for left := maxTime; ; {
		started := time.Now()
		limit := time.AfterFunc(left, w.kill)
		var m message
		err := w.incoming.Decode(&m)
		limit.Stop()
		left -= time.Since(started)
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case m.Output != nil && err == nil:
			return m.Output, nil
		case left <= 0:
			return nil, w.stopped(fmt.Sprintf("it has not ended after %s", maxTime))
		case err != nil:
			return nil, w.stopped(w.lastWords())
		case m.Failure != nil:
			return nil, &RenderError{Cause: m.Failure.Text, keyless: m.Failure.Keyless, byEngine: true, inTemplate: m.Failure.InTemplate}
		case m.Question != nil:
			reply, err := cluster.answer(ctx, *m.Question)
			if err != nil {
				return nil, fmt.Errorf("%s asks the cluster: %w", w.template, err)
			}
			_ = w.outgoing.Encode(reply) // As for the job.
		case m.Template != "":
			w.template = m.Template
			cluster.enter()
		default:
			cluster.define(m.Definitions)
		}
	}
}

// lastWords says why a worker has died.
func (w *worker) lastWords() string {
	// It may still be writing them.
	exit := w.process.Wait()
	for line := range strings.Lines(w.log.String()) {
		if cause, isFatal := strings.CutPrefix(line, fatalPrefix); isFatal {
			return strings.TrimSpace(cause)
		}
	}
	return fmt.Sprint(exit)
}

func (w *worker) stopped(cause string) error {
	return &RenderError{Cause: fmt.Sprintf("the render of %s was stopped: %s. "+
		"Look for a loop without end, or a value that is passed to tpl within itself", w.template, cause)}
}
