package chart

import (
	"encoding/gob"
	"fmt"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Nothing can stop a Go template, and one that calls itself through tpl overflows the stack, which
// no recover catches. So each render has a process of its own, which is this same program.

const (
	// workerFlag is a flag, so that a program that lacks RunIfWorker refuses to start.
	workerFlag = "-render-chart"
	// maxMemory bounds a worker.
	maxMemory = 1 << 30
)

// RunIfWorker does the job and ends the process, if that was started for a render.
// Call it first in every program that renders.
func RunIfWorker() {
	if len(os.Args) != 2 || os.Args[1] != workerFlag {
		return
	}
	incoming := gob.NewDecoder(os.Stdin)
	var todo job
	if incoming.Decode(&todo) != nil {
		os.Exit(1)
	}
	parent := &provider{outgoing: gob.NewEncoder(os.Stdout), answers: make(chan answer)}
	go parent.listen(incoming)
	go watchMemory()
	debug.SetMemoryLimit(maxMemory * 3 / 4)
	parent.send(todo.run(parent))
	os.Exit(0)
}

// provider is a worker's end of the pipes.
type provider struct {
	outgoing *gob.Encoder
	answers  chan answer
}

// listen ends the worker when the provider has gone.
func (p *provider) listen(incoming *gob.Decoder) {
	for {
		var next answer
		if incoming.Decode(&next) != nil {
			os.Exit(1)
		}
		p.answers <- next
	}
}

func (p *provider) send(m message) {
	if p.outgoing.Encode(m) != nil {
		os.Exit(1)
	}
}

func (p *provider) ask(q question) answer {
	p.send(message{Question: &q})
	return <-p.answers
}

func watchMemory() {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for range time.Tick(20 * time.Millisecond) {
		metrics.Read(samples)
		if samples[0].Value.Uint64()-samples[1].Value.Uint64() > maxMemory {
			_, _ = fmt.Fprintf(os.Stderr, "%sit needs more than %d GiB of memory\n", fatalPrefix, maxMemory>>30)
			os.Exit(1)
		}
	}
}
