package engine

import (
	"errors"
	"time"
)

// These limit the writes of a simulation that would never settle. A roll moves each pod a few times.
const (
	spareWrites  = 1_000_000
	writesPerPod = 50
)

var errNeverSettles = errors.New("the cluster does not settle: pods keep changing; try a shorter plan")

// Abort ends the simulation with an error. The first error stands.
func (e *Engine) Abort(err error) {
	if e.err == nil {
		e.err = err
	}
}

// Err returns why the simulation has to stop, or nil.
func (e *Engine) Err() error {
	e.Abort(e.ctx.Err())
	if e.writes > spareWrites+writesPerPod*e.initial.Pods().Len() {
		e.Abort(errNeverSettles)
	}
	return e.err
}

// RunNow lets the components do all that they can without time passing. Timers come before queued work.
func (e *Engine) RunNow() {
	for e.Err() == nil && !e.halted() {
		if !e.fireDueTimer() && !e.runQueuedWork() {
			return
		}
	}
}

// RunUntil lets time pass until done reports true, or no timer is due by the deadline.
func (e *Engine) RunUntil(deadline time.Duration, done func() bool) {
	e.RunNow()
	for e.Err() == nil && !e.halted() && !done() {
		next, pending := e.NextTimer()
		if !pending || next > deadline {
			return
		}
		e.elapsed = next
		e.RunNow()
	}
}

// RunTo lets time pass up to a moment, even if nothing happens meanwhile.
func (e *Engine) RunTo(moment time.Duration) {
	e.RunUntil(moment, func() bool { return false })
	e.elapsed = max(e.elapsed, min(moment, endOfTime))
}

// RunPromptWork lets the components finish what they do within moments. It stops at the first longer pause.
func (e *Engine) RunPromptWork() {
	const moment = 2 * time.Second
	e.RunUntil(Never, func() bool {
		next, _ := e.NextTimer()
		return next > e.elapsed+moment
	})
}

// Sleep lets time pass that takes as long in every case.
func (e *Engine) Sleep(duration time.Duration) {
	latest := e.Latest() + min(duration, endOfTime)
	e.RunTo(e.DeadlineIn(duration))
	e.NoSoonerThan(latest)
}

// Settle lets time pass until nothing more can happen.
func (e *Engine) Settle() { e.RunUntil(Never, func() bool { return false }) }
