package providertest

import (
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// apply carries out the result's changes on the workspace's state.
func (w *Workspace) apply(result *Result, config configuration) {
	w.T.Helper()
	if len(result.Actions()) == 0 {
		return
	}
	p := w.start(result, config, true)
	defer p.stop()
	if result.Errors != "" {
		return
	}
	if w.beforeApply != nil {
		w.beforeApply(p)
	}
	steps := map[string]step{}
	for address, change := range result.Changes {
		hold := func() {
			if w.beforeChange != nil {
				w.beforeChange(address)
			}
		}
		steps[deleteStep(address)] = step{
			after:  w.dependantDeletes(address),
			behind: w.ahead(address),
			run: func() bool {
				hold()
				return p.remove(address, change, w.state)
			},
		}
		steps[address] = step{
			after: w.beforeWrite(address, config),
			run:   func() bool { return p.write(address, change, w.state) },
		}
	}
	p.walk(steps)
}

func deleteStep(address string) string { return "delete " + address }

// dependantDeletes names the deletes that come before a resource's own.
func (w *Workspace) dependantDeletes(address string) []string {
	var steps []string
	for other, stored := range w.state {
		if slices.Contains(stored.dependsOn, address) {
			steps = append(steps, deleteStep(other))
		}
	}
	return steps
}

// beforeWrite names the steps that come before a create or update: the resource's own delete, and its dependencies.
func (w *Workspace) beforeWrite(address string, config configuration) []string {
	return append([]string{deleteStep(address)}, config.resources[address].dependsOn...)
}

// load returns a resource of the state, after the upgrade that each use of it begins with.
func (p *process) load(address string, current state) (instance, bool) {
	p.mu.Lock()
	stored := current.get(address)
	p.mu.Unlock()
	if stored.value.IsNull() {
		return stored, true
	}
	return p.upgrade(address, stored)
}

// remove is a delete, or the first half of a replacement. That half gets the private state planned for the second.
func (p *process) remove(address string, change Change, current state) bool {
	if change.Action != Delete && change.Action != Replace {
		return true
	}
	prior, ok := p.load(address, current)
	if !ok {
		return false
	}
	null := schemaOf(address).null()
	deletion := Change{Action: Delete, Prior: change.Prior, Planned: null, Private: change.Private}
	return p.applyChange(address, prior, null, deletion, current)
}

// write is a create, an update, or the second half of a replacement. It plans again, now that all values are known.
func (p *process) write(address string, change Change, current state) bool {
	if change.Action == Keep || change.Action == Delete {
		return true
	}
	prior, ok := p.load(address, current)
	if !ok {
		return false
	}
	final, config, ok := p.planResource(address, prior)
	// A bundle's plan makes requests whose failure it ignores, and the provider may have died at one.
	if p.isDead(address) || !ok {
		return false
	}
	if !follows(change.Action, final.Action) {
		p.fail(address, breach, fmt.Sprintf("inconsistent final plan: %s became %s", change.Action, final.Action))
		return false
	}
	// The legacy type system flag excuses an invalid plan and an inconsistent result, but not this.
	if !p.obeys(address, "inconsistent final plan", inconsistencies(address, change.Planned, final.Planned)) {
		return false
	}
	if final.Action == Keep {
		return true
	}
	prior.dependsOn = p.config.resources[address].dependsOn
	return p.applyChange(address, prior, config, final, current)
}

// follows reports whether the plan at apply may take this action.
func follows(planned, final Action) bool {
	if planned == Update {
		return final == Update || final == Keep
	}
	return final == Create
}

// applyChange stores whatever state the provider returns, even beside an error.
func (p *process) applyChange(address string, prior instance, config cty.Value, change Change, current state) bool {
	if p.isDead(address) {
		return false
	}
	s := schemaOf(address)
	response, err := p.server.ApplyResourceChange(p.ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName:        typeOf(address),
		Config:          s.encode(config),
		PriorState:      s.encode(change.Prior),
		PlannedState:    s.encode(change.Planned),
		PlannedPrivate:  change.Private,
		PlannedIdentity: identityOf(change.Identity),
	})
	if p.killed.Load() {
		p.loseAnswer(address, change.Action, current)
		return false
	}
	if !p.answered(address, err) {
		return false
	}
	ok := p.report(address, response.Diagnostics)
	value, err := s.decode(response.NewState)
	if !p.answered(address, err) {
		return false
	}
	if !ok && value.IsNull() {
		// The prior state stays whole, with its private state.
		return false
	}
	ok = p.obeys(address, "unknown value after an apply", unless(value.IsWhollyKnown(), address)) && ok
	tolerated := response.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // Terraform honours the flag.
	if ok && (!tolerated || value.IsNull() != change.Planned.IsNull()) {
		ok = p.obeys(address, "inconsistent result", inconsistencies(address, change.Planned, value))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	current.set(address, instance{
		value:     cty.UnknownAsNull(value),
		private:   response.Private,
		identity:  response.NewIdentity,
		tainted:   prior.tainted || !ok && change.Action == Create,
		dependsOn: prior.dependsOn,
	})
	return ok
}
