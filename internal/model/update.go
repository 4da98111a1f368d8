package model

import (
	"maps"
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// touched is what the last update changed.
type touched struct {
	state.Difference[App]
	objects  map[digest]bool
	machines bool
}

// Update brings the model to a later state of the cluster, and replaces only the apps that differ.
// It returns false when more than apps and nodes have changed, such as what Azure says. The model is then of no use.
func (m *Model) Update(st *state.State, now time.Time) bool {
	now = judgedTime(st, now)
	changes, small := st.ChangesSince(m.State)
	if !small || now.Before(m.now) || !m.sameSelectors(changes.Budgets) {
		return false
	}
	m.State, m.now = st, now
	m.touched = touched{objects: map[digest]bool{}}
	for _, s := range m.sieves {
		s.touched = false
	}
	m.updatePodsByNode(changes.Pods)
	m.updateEvents(changes.Events)
	m.updateJobs(changes.Jobs)
	for _, quota := range slices.Concat(changes.Quotas.Gone, changes.Quotas.Came) {
		m.touch(quota.Ref())
	}
	m.replaceApps(m.appsLinkedTo(changes), changes)
	m.replaceApps(m.appsWithOutdatedClosures(), state.Changes{})
	m.findClosures(m.touched.Came)
	machinesStand := !changes.Nodes && !m.Outdates(&m.nodeReads) && m.drainsStand()
	return machinesStand || m.updateMachines()
}

// updateMachines is false when that changes what every app may have read.
func (m *Model) updateMachines() bool {
	before := m.Machines
	m.Machines, m.nodeReads, m.touched.machines = Machines{}, Reads{}, true
	m.Record(&m.nodeReads, func() {
		m.indexMachines(before.nodes)
		m.replaceApps(m.appsOnOrClosed(m.nodesChangedSince(&before)), state.Changes{})
		m.joinNodesWith(m.touched.Came)
	})
	return m.Platform == before.Platform
}

// nodesChangedSince includes each that is or was cordoned, since its drain may have.
func (m *Machines) nodesChangedSince(before *Machines) map[string]bool {
	alike := func(a, b *Node) bool {
		return a != nil && b != nil && a.Node == b.Node && a.Pool.Name == b.Pool.Name && a.Pool.SpansZones == b.Pool.SpansZones
	}
	changed := map[string]bool{}
	for _, n := range slices.Concat(before.Nodes, m.Nodes) {
		if n.cordoned() || !alike(before.nodes[n.Name], m.nodes[n.Name]) {
			changed[n.Name] = true
		}
	}
	return changed
}

// appsOnOrClosed lists those with a pod on one of the nodes, or with a closed budget.
func (m *Model) appsOnOrClosed(nodes map[string]bool) []*App {
	var there state.Changes
	for node := range nodes {
		there.Pods.Came = append(there.Pods.Came, m.podsOn(node)...)
	}
	open := slices.DeleteFunc(m.appsLinkedTo(there), func(app *App) bool { return m.closureReads[app] != nil })
	return slices.AppendSeq(open, maps.Keys(m.closureReads))
}

// MachinesReplaced reports whether the last update found the Machines again.
func (m *Model) MachinesReplaced() bool { return m.touched.machines }

// Replaced lists the apps that the last update took out and put in.
func (m *Model) Replaced() state.Difference[App] { return m.touched.Difference }

// sameSelectors reports whether the index of budgets still holds: each that came replaces one that selected the same pods.
func (m *Model) sameSelectors(budgets state.Difference[state.Budget]) bool {
	selectsOthers := func(b *state.Budget) bool {
		known := m.budgets[b.Ref()]
		return known == nil || !known.Selector.Equal(b.Selector)
	}
	return len(budgets.Gone) == len(budgets.Came) && !slices.ContainsFunc(budgets.Came, selectsOthers)
}

func (m *Model) appsLinkedTo(changes state.Changes) []*App {
	var refs []state.Ref
	for _, w := range slices.Concat(changes.Workloads.Gone, changes.Workloads.Came) {
		refs = append(refs, workloadLinks(w)...)
	}
	for _, job := range slices.Concat(changes.Jobs.Gone, changes.Jobs.Came) {
		refs = append(refs, job.Ref())
	}
	for _, b := range changes.Budgets.Came {
		refs = append(refs, b.Ref())
	}
	for _, g := range groupPods(slices.Concat(changes.Pods.Gone, changes.Pods.Came)) {
		g.Cover = m.coverOf(g.PodShape)
		refs = g.appendLinks(refs)
	}
	var apps []*App
	listed := map[*App]bool{}
	for _, ref := range refs {
		if app := m.appOf(ref); app != nil && !listed[app] {
			listed[app] = true
			apps = append(apps, app)
		}
	}
	return apps
}

func (m *Model) appsWithOutdatedClosures() []*App {
	var outdated []*App
	for app, reads := range m.closureReads {
		if m.Outdates(reads) {
			outdated = append(outdated, app)
		}
	}
	return outdated
}

func (m *Model) replaceApps(gone []*App, changes state.Changes) {
	var loose members
	for _, app := range gone {
		m.dissolve(app, &loose)
	}
	came := m.join(members{
		pods:      changes.Pods.Apply(loose.pods),
		workloads: changes.Workloads.Apply(loose.workloads),
		budgets:   changes.Budgets.Apply(loose.budgets),
	})
	m.touched.Gone = append(m.touched.Gone, gone...)
	m.touched.Came = state.Difference[App]{Gone: gone, Came: came}.Apply(m.touched.Came)
	for _, app := range slices.Concat(gone, came) {
		for _, link := range app.links {
			m.touched.objects[link] = true
		}
	}
}

// drainsStand reports whether each drain that the replaced apps have a part in is as it was.
func (m *Model) drainsStand() bool {
	if len(m.Cordoned) == 0 {
		return true
	}
	affected := map[*Node]bool{}
	for _, app := range slices.Concat(m.touched.Gone, m.touched.Came) {
		for _, g := range app.Groups {
			for _, pod := range g.Pods {
				affected[m.cordoned[pod.Node]] = true
			}
		}
	}
	delete(affected, nil)
	stand := true
	for n := range affected {
		before := n.Drain
		m.Record(&m.nodeReads, func() { m.findDrain(n) })
		stand = stand && n.Drain.same(before)
	}
	return stand
}
