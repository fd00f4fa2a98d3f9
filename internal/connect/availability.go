package connect

import (
	"sync"
	"time"
)

// Availability is what a run has seen of a pair of warehouses. Scenarios share
// it, so that they wait for one outage together and not each in turn.
type Availability struct {
	mutex     sync.Mutex
	reached   bool
	downSince time.Time // zero while they answer
}

// AvailabilityOf gives what has been seen of these warehouses.
func (p *Pool) AvailabilityOf(homes [2]*Warehouse) *Availability {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.availability[homes] == nil {
		p.availability[homes] = &Availability{}
	}
	return p.availability[homes]
}

// Up notes that the warehouses have answered.
func (a *Availability) Up() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.reached, a.downSince = true, time.Time{}
}

// Down notes a failure, and gives the start of the outage and whether the warehouses ever answered.
func (a *Availability) Down() (since time.Time, reached bool) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.downSince.IsZero() {
		a.downSince = time.Now()
	}
	return a.downSince, a.reached
}
