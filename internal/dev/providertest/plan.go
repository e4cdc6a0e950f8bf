package providertest

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// plan refreshes and plans every resource into the result, and returns the refreshed state.
func (w *Workspace) plan(result *Result, config configuration) state {
	w.T.Helper()
	// A destroy has no resources, and takes the provider block as it was applied.
	known := w.applied || config.resources == nil
	p := w.start(result, config, known)
	defer p.stop()
	if result.Errors != "" {
		return nil
	}
	p.noRefresh = w.NoRefresh
	p.replace = w.replace
	refreshed := state{}
	steps := map[string]step{}
	add := func(address string) {
		steps[address] = step{
			after: config.resources[address].dependsOn,
			run:   func() bool { return p.refreshAndPlan(address, w.state.get(address), refreshed) },
		}
	}
	for address := range w.state {
		add(address)
	}
	for address := range config.resources {
		add(address)
	}
	p.walk(steps)
	return refreshed
}

func (p *process) refreshAndPlan(address string, stored instance, refreshed state) bool {
	prior, ok := p.upgradeAndRead(address, stored)
	if !ok {
		return false
	}
	block, configured := p.config.resources[address]
	var change Change
	switch {
	case configured:
		prior.dependsOn = block.dependsOn
		change, _, ok = p.planResource(address, prior)
	case prior.value.IsNull():
		return true
	default:
		change, ok = p.planDelete(address, prior)
	}
	if !ok {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	refreshed.set(address, prior)
	p.result.Changes[address] = change
	return true
}

// refresh returns the instance as it was if the refresh fails.
func (p *process) refresh(address string, stored instance) instance {
	read, ok := p.upgradeAndRead(address, stored)
	if !ok {
		return stored
	}
	return read
}

func (p *process) upgradeAndRead(address string, stored instance) (instance, bool) {
	if stored.value.IsNull() {
		return stored, true
	}
	upgraded, ok := p.upgrade(address, stored)
	if !ok || p.noRefresh {
		return upgraded, ok
	}
	return p.read(address, upgraded)
}

// upgrade is how Terraform loads a resource from state, even at the current version.
func (p *process) upgrade(address string, stored instance) (instance, bool) {
	s := schemaOf(address)
	response, err := p.server.UpgradeResourceState(p.ctx, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: typeOf(address),
		Version:  s.version,
		RawState: rawState(address, stored.value),
	})
	if !p.answered(address, err) || !p.report(address, response.Diagnostics) {
		return stored, false
	}
	stored.value, err = s.decode(response.UpgradedState)
	return stored, p.answered(address, err)
}

func (p *process) read(address string, stored instance) (instance, bool) {
	s := schemaOf(address)
	response, err := p.server.ReadResource(p.ctx, &tfprotov6.ReadResourceRequest{
		TypeName:        typeOf(address),
		CurrentState:    s.encode(stored.value),
		CurrentIdentity: stored.identity,
		Private:         stored.private,
	})
	if !p.answered(address, err) || !p.report(address, response.Diagnostics) {
		return stored, false
	}
	value, err := s.decode(response.NewState)
	if !p.answered(address, err) || !p.obeys(address, "unknown value after a read", unless(value.IsWhollyKnown(), address)) {
		return stored, false
	}
	if value.IsNull() {
		return instance{value: value}, true
	}
	stored.value = value
	stored.private = response.Private
	stored.identity = response.NewIdentity
	return stored, true
}

// planResource plans a configured resource. It also returns the value of its config.
func (p *process) planResource(address string, prior instance) (Change, cty.Value, bool) {
	config, ok := p.validate(address)
	if !ok {
		return Change{}, config, false
	}
	absent := instance{value: schemaOf(address).null()}
	var change Change
	if prior.tainted {
		change.Action = Replace
	} else {
		change, ok = p.planChange(address, prior, config)
	}
	if change.Action != Create && slices.Contains(p.replace, address) {
		change.Action = Replace
	}
	if !ok || change.Action != Replace {
		return change, config, ok
	}
	// A replacement is planned once more as a create, with what the first plan left in private state.
	absent.private = change.Private
	absent.identity = identityOf(change.Identity)
	// Terraform shows no warning of that plan, unless the resource is tainted and it is the only one.
	p.muted.Store(address, !prior.tainted)
	change, ok = p.planChange(address, absent, config)
	p.muted.Delete(address)
	change.Action = Replace
	change.Prior = prior.value
	return change, config, ok
}

func (p *process) validate(address string) (cty.Value, bool) {
	s := schemaOf(address)
	config, err := evaluate(p.config.resources[address].body, s, p.known)
	if err != nil {
		p.fail(address, "Invalid configuration", err)
		return config, false
	}
	response, err := p.server.ValidateResourceConfig(p.ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName:           typeOf(address),
		Config:             s.encode(config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	return config, p.answered(address, err) && p.report(address, response.Diagnostics)
}

func (p *process) planDelete(address string, prior instance) (Change, bool) {
	change, ok := p.planChange(address, prior, schemaOf(address).null())
	change.Action = Delete
	return change, ok
}

func (p *process) planChange(address string, prior instance, config cty.Value) (Change, bool) {
	s := schemaOf(address)
	response, err := p.server.PlanResourceChange(p.ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName:         typeOf(address),
		Config:           s.encode(config),
		PriorState:       s.encode(prior.value),
		ProposedNewState: s.encode(propose(s.block, prior.value, config)),
		PriorPrivate:     prior.private,
		PriorIdentity:    prior.identity,
	})
	if !p.answered(address, err) || !p.report(address, response.Diagnostics) {
		return Change{}, false
	}
	planned, err := s.decode(response.PlannedState)
	if !p.answered(address, err) {
		return Change{}, false
	}
	tolerated := response.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // Terraform honours the flag.
	if !tolerated && !p.obeys(address, "invalid plan", departures(s.block, address, prior.value, config, planned)) {
		return Change{}, false
	}
	return Change{
		Action:   chooseAction(prior.value, planned, response.RequiresReplace),
		Prior:    prior.value,
		Planned:  planned,
		Private:  response.PlannedPrivate,
		Identity: identityBytes(response.PlannedIdentity),
	}, true
}

func identityBytes(identity *tfprotov6.ResourceIdentityData) []byte {
	if identity == nil || identity.IdentityData == nil {
		return nil
	}
	return identity.IdentityData.MsgPack
}

func identityOf(data []byte) *tfprotov6.ResourceIdentityData {
	if data == nil {
		return nil
	}
	return &tfprotov6.ResourceIdentityData{IdentityData: &tfprotov6.DynamicValue{MsgPack: data}}
}
