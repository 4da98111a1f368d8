package model

import (
	"slices"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// App is pods with their workloads and budgets; mostly one Deployment or StatefulSet. Nothing in
// it points into another app, so a change to one of its objects replaces only this app.
type App struct {
	Groups    []*PodGroup
	Owners    []*Owner
	Budgets   []*Budget
	Workloads []*state.Workload

	// links has the names that lead to it.
	links []digest
	// place is its index in the model's list.
	place int
	// mergedInto is set, while apps are being joined, on one that turned out to be a part of another.
	mergedInto *App
}

// members are the objects that apps are made of.
type members struct {
	pods      []*state.Pod
	workloads []*state.Workload
	budgets   []*state.Budget
}

// Apps lists them all. The caller must not keep the list.
func (m *Model) Apps() []*App { return m.apps }

// join makes apps of objects that have no link to an existing one.
func (m *Model) join(objects members) []*App {
	for _, w := range objects.workloads {
		m.workloads[w.Ref()] = w
		m.link(workloadLinks(w))
	}
	m.addBudgets(objects.budgets)
	groups := groupPods(objects.pods)
	var links []state.Ref
	for _, g := range groups {
		g.Cover = m.coverOf(g.PodShape)
		links = g.appendLinks(links[:0])
		m.link(links)
	}

	first := len(m.apps)
	for _, w := range objects.workloads {
		app := m.settle(w.Ref())
		app.Workloads = append(app.Workloads, w)
	}
	for _, b := range objects.budgets {
		app := m.settle(b.Ref())
		app.Budgets = append(app.Budgets, m.budgets[b.Ref()])
	}
	for _, g := range groups {
		links = g.appendLinks(links[:0])
		app := m.settle(links[0])
		app.Groups = append(app.Groups, g)
		m.addToOwner(g, app)
		m.addToSelections(g)
	}
	for _, s := range m.sieves {
		s.add(m.apps[first:])
	}
	return m.apps[first:]
}

// link puts the objects with these names into one app.
func (m *Model) link(refs []state.Ref) {
	var app *App
	var unknown []digest
	for _, ref := range refs {
		link := m.digest(ref)
		switch known := m.appAt(link); {
		case known == nil:
			unknown = append(unknown, link)
		case app == nil:
			app = known
		case known != app:
			app = merge(app, known)
		}
	}
	if app == nil {
		app = &App{place: -1}
	}
	for _, link := range unknown {
		m.links[link] = app
	}
	app.links = append(app.links, slices.Compact(unknown)...)
}

// merge keeps the larger app, so that the chains of those that were merged stay short.
func merge(app, other *App) *App {
	if len(app.links) < len(other.links) {
		app, other = other, app
	}
	app.links = append(app.links, other.links...)
	other.links, other.mergedInto = nil, app
	return app
}

// appOf is nil for a name that no app has.
func (m *Model) appOf(ref state.Ref) *App { return m.appAt(m.digest(ref)) }

func (m *Model) appAt(link digest) *App {
	app := m.links[link]
	for app != nil && app.mergedInto != nil {
		app = app.mergedInto
	}
	return app
}

// settle returns an object's app, which it lists at its first use.
func (m *Model) settle(ref state.Ref) *App {
	app := m.appOf(ref)
	if app.place < 0 {
		app.place = len(m.apps)
		m.apps = append(m.apps, app)
	}
	return app
}

// dissolve takes an app out of the model, and adds its objects to those that are to be joined again.
func (m *Model) dissolve(app *App, loose *members) {
	last := m.apps[len(m.apps)-1]
	last.place = app.place
	m.apps[app.place] = last
	m.apps = slices.Delete(m.apps, len(m.apps)-1, len(m.apps))
	delete(m.closureReads, app)
	for _, s := range m.sieves {
		s.remove(app)
	}
	for _, link := range app.links {
		delete(m.links, link)
	}
	for _, w := range app.Workloads {
		delete(m.workloads, w.Ref())
	}
	for _, owner := range app.Owners {
		delete(m.owners, owner.Ref)
	}
	loose.workloads = append(loose.workloads, app.Workloads...)
	for _, b := range app.Budgets {
		loose.budgets = append(loose.budgets, b.Budget)
	}
	for _, g := range app.Groups {
		loose.pods = append(loose.pods, g.Pods...)
	}
}

func workloadLinks(w *state.Workload) []state.Ref {
	if w.Kind == state.KindReplicaSet && w.Owner.Kind != "" {
		return []state.Ref{w.Ref(), ownerRef(w.Namespace, w.Owner)}
	}
	return []state.Ref{w.Ref()}
}

func (g *PodGroup) appendLinks(refs []state.Ref) []state.Ref {
	refs = g.appendOwnerLinks(refs)
	for _, b := range g.selectors {
		refs = append(refs, b.Ref())
	}
	return refs
}

// appendOwnerLinks adds what could be the subject of a finding about the pods, whichever workloads are known.
func (g *PodGroup) appendOwnerLinks(refs []state.Ref) []state.Ref {
	if g.Owner.Kind == "" {
		for _, pod := range g.Pods {
			refs = append(refs, pod.Ref())
		}
		return refs
	}
	return append(refs, ownerRef(g.Namespace, g.Owner), ownerRef(g.Namespace, ownerByName(g.PodShape)))
}
