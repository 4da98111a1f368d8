package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/run"
)

// These say by how many percent the heap may outgrow what is live. Less costs more CPU.
const (
	// A command ends in seconds, and somebody is waiting for it.
	gcPercentOfCommands = 200
	// A rehearsal nearly doubles what is live, for a few seconds. Between rehearsals, that room is left to garbage.
	gcPercentOfServe         = 80
	gcPercentWhileRehearsing = 20
)

// setGCPercent leaves GOGC alone where the user has set it.
func setGCPercent(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}

// tuneMemory keeps within a container's limit, where there is one and the user has not set GOMEMLIMIT.
func tuneMemory() {
	setGCPercent(gcPercentOfCommands)
	_, _ = memlimit.Set(memlimit.WithRatio(0.8), memlimit.WithProvider(memlimit.FromCgroup))
}

func tuneForServing(cluster *run.Cluster) {
	setGCPercent(gcPercentOfServe)
	cluster.AroundRehearsal = func(rehearse func()) {
		setGCPercent(gcPercentWhileRehearsing)
		defer setGCPercent(gcPercentOfServe)
		rehearse()
		runtime.GC() // Else the next goal would count what the rehearsal held.
	}
}
