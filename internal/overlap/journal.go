package overlap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/engine"
	"github.com/kubemux/terraform-provider-kubemux/internal/kube/object"
)

// Journal lets the providers named kubernetes and kubectl see each other's intents. They are separate processes,
// of which one may end before the other starts. So each appends its intents to a file in Terraform's data folder, and
// then reads the other's: of any two intents, at least the later one sees the earlier.
//
// One Terraform command may start a provider again, for a destroy's second plan or for the apply. Only the process
// that creates a file takes part, so that one plan's intents never meet another's.
type Journal struct {
	own, other string
	// pages holds a page for each cluster's address, or nil where this process takes no part.
	pages map[string]*page
}

// page is the pair of files for one cluster.
type page struct {
	written *os.File
	// other is the path of the other provider's file, and read how much of it is known.
	other string
	read  int64
}

// unknownCluster stands for the address while the provider block is not known.
const unknownCluster = "unknown"

// NewJournal returns the journal of the provider with a name. It is nil unless Terraform has started this process.
func NewJournal(own, other string) *Journal {
	if os.Getenv("TF_PLUGIN_MAGIC_COOKIE") == "" {
		return nil
	}
	return &Journal{own: own, other: other, pages: map[string]*page{}}
}

// commandOf names a running process. Its id alone comes again, in a container at every run.
func commandOf(pid int) (string, error) {
	started, err := startOf(pid)
	return fmt.Sprintf("%d-%s", pid, started), err
}

// exchange writes an intent, and returns those of the other provider that are new.
func (j *Journal) exchange(address string, intent Intent) ([]Intent, error) {
	p, opened := j.pages[address]
	if !opened {
		var err error
		p, err = j.open(address)
		j.pages[address] = p
		if err != nil {
			return nil, err
		}
	}
	intent = intent.withData()
	if p == nil || address == unknownCluster || len(intent.Objects) == 0 {
		return nil, nil
	}
	_, err := p.written.Write(append(object.JSON(intent), '\n'))
	if err != nil {
		return nil, err
	}
	return p.readNew()
}

// open returns nil if an earlier process has spoken for this provider.
func (j *Journal) open(address string) (*page, error) {
	command, err := commandOf(os.Getppid())
	if err != nil {
		return nil, err
	}
	commands := filepath.Join(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), "kubemux")
	sweep(commands)
	folder := filepath.Join(commands, command)
	err = os.MkdirAll(folder, 0o700)
	if err != nil {
		return nil, err
	}
	path := func(name, address string) string { return filepath.Join(folder, name+"-"+address) }
	if _, err := os.Stat(path(j.own, unknownCluster)); err == nil {
		return nil, nil
	}
	written, err := os.OpenFile(path(j.own, address), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &page{written: written, other: path(j.other, address)}, nil
}

// sweep removes the folders of the commands that have ended. No provider knows that it is the last of its own.
func sweep(parent string) {
	entries, _ := os.ReadDir(parent) // At first there is none.
	for _, entry := range entries {
		var pid int
		_, err := fmt.Sscanf(entry.Name(), "%d-", &pid)
		if err != nil {
			continue
		}
		if running, _ := commandOf(pid); running != entry.Name() {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name())) // The next command tries again.
		}
	}
}

func (p *page) readNew() ([]Intent, error) {
	file, err := os.Open(p.other)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.NewSectionReader(file, p.read, math.MaxInt64-p.read))
	if err != nil {
		return nil, err
	}
	// The last line may be half written.
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	p.read += int64(len(data))
	var intents []Intent
	for line := range bytes.Lines(data) {
		var intent Intent
		err = json.Unmarshal(line, &intent)
		if err != nil {
			return nil, err
		}
		intents = append(intents, intent)
	}
	return intents, nil
}

// withData returns the part of an intent that is about objects which may hold data.
func (i Intent) withData() Intent {
	objects := map[Role][]object.Ref{}
	for role, refs := range i.Objects {
		refs = slices.DeleteFunc(slices.Clone(refs), func(ref object.Ref) bool { return role != MayCreate && !engine.MayHoldData(ref) })
		if len(refs) > 0 {
			objects[role] = refs
		}
	}
	i.Objects = objects
	return i
}
