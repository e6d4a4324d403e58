//go:build !js

package jobs

import (
	"cmp"
	"slices"

	"github.com/mapside/mapside/engine"
)

// maxEvents bounds what is kept of a job's events, and so what a replay sends.
const maxEvents = 4096

// A Numbered event has its place in its job, from 1. Numbers that are missing
// from a replay are events that were dropped.
type Numbered struct {
	Number int64        `json:"number"`
	Event  engine.Event `json:"event"`
}

// An eventLog is shared by all of a job's subscribers, who each hold only a
// number. A slow one costs nothing, and misses what has been dropped meanwhile.
type eventLog struct {
	events []Numbered
	count  int64
}

func (l *eventLog) add(event engine.Event) {
	if len(l.events) >= maxEvents {
		l.thin()
	}
	l.count++
	l.events = append(l.events, Numbered{Number: l.count, Event: event})
}

// thin drops the reports of progress, which later ones supersede, and then the
// oldest starts and ends of tasks until half the room is free. The plan and the
// warnings, which the engine bounds, stay.
func (l *eventLog) thin() {
	l.events = slices.DeleteFunc(l.events, func(n Numbered) bool { return n.Event.Kind == engine.TaskProgress })
	excess := len(l.events) - maxEvents/2
	l.events = slices.DeleteFunc(l.events, func(n Numbered) bool {
		if n.Event.Kind == engine.Planned || n.Event.Kind == engine.Warned {
			return false
		}
		excess--
		return excess >= 0
	})
}

// after returns a copy of the events that follow number.
func after(events []Numbered, number int64) []Numbered {
	i, found := slices.BinarySearchFunc(events, number, func(n Numbered, number int64) int { return cmp.Compare(n.Number, number) })
	if found {
		i++
	}
	return slices.Clone(events[i:])
}
