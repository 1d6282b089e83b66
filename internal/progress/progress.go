// Package progress lets slow work say how far it has come, through its context. It keeps no clock and
// draws nothing: whoever started the work reads the status when it likes.
package progress

import (
	"context"
	"sync"
)

// Status is how far some work has come. Each sort of work fills in the fields that suit it.
type Status struct {
	// Bytes and Objects are what has been read.
	Bytes   int64
	Objects int
	// Unlisted names the resources of a live cluster whose lists have not ended.
	Unlisted []string
	// Simulations counts those that have ended.
	Simulations int
	// Done counts up to Total, if the work knows its own size.
	Done, Total int
}

// Meter holds a status. It is safe for concurrent use.
type Meter struct {
	mu     sync.Mutex
	status Status
	// prompts counts the programs that may be asking the user for something.
	prompts int
}

// Read returns the status, and whether another program may be prompting on the terminal.
func (m *Meter) Read() (status Status, prompting bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.status, m.prompts > 0
}

// Reset clears the status, for the next piece of work.
func (m *Meter) Reset() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.status = Status{}
}

type contextKey struct{}

// With returns a context under which work reports to meter.
func With(ctx context.Context, meter *Meter) context.Context {
	return context.WithValue(ctx, contextKey{}, meter)
}

// Update changes the status of the context's meter, if it has one.
func Update(ctx context.Context, change func(*Status)) {
	withMeter(ctx, func(m *Meter) { change(&m.status) })
}

// CountSimulation notes that a simulation has ended.
func CountSimulation(ctx context.Context) { Update(ctx, func(s *Status) { s.Simulations++ }) }

// AddPrompts takes 1 when a program starts that may prompt on the terminal, and -1 when it ends.
func AddPrompts(ctx context.Context, step int) { withMeter(ctx, func(m *Meter) { m.prompts += step }) }

func withMeter(ctx context.Context, change func(*Meter)) {
	if m, ok := ctx.Value(contextKey{}).(*Meter); ok {
		m.mu.Lock()
		defer m.mu.Unlock()
		change(m)
	}
}
