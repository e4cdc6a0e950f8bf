package lifecycle

import (
	"context"

	"github.com/kubemux/terraform-provider-kubemux/internal/kube/track"
)

// dryRun sends a planned create or update to the server, if the provider block asks for that.
func (s single[Model]) dryRun(ctx context.Context, r Request, change Change[Model]) {
	if !r.Shared.DryRun() {
		return
	}
	sent, err := s.Outgoing(ctx, r, change)
	if err != nil || sent == nil {
		// The plan has reported what is wrong with the body.
		return
	}
	trial := track.Trial{Sent: sent, Options: s.optionsOf(change.Plan, change.State)}
	if change.State == nil {
		trial.Anew = r.Shared.Planned().Frees(sent.Ref())
	} else {
		trial.Old = new(s.Body(ctx, r, *change.State))
	}
	r.Record.DryRun(ctx, r, trial)
}

// checkReplacement fails if the server would refuse a successor, as far as that can be asked now.
func (s single[Model]) checkReplacement(ctx context.Context, r Request, change Change[Model]) error {
	eng, err := r.Engine()
	if err != nil {
		return nil //nolint:nilerr // A plan may do without a connection.
	}
	sent, err := s.Outgoing(ctx, r, change)
	if err != nil || sent == nil {
		return err
	}
	return eng.CheckReplacement(ctx, sent)
}
