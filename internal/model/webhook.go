package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/expression"
	"github.com/aks-upgrade-exporter/aks-upgrade-exporter/internal/state"
)

// Webhook is an admission webhook with the state of its Service.
type Webhook struct {
	state.Webhook
	Configuration *state.WebhookSet
	// SelectsBackends is set when its Service is known and selects pods. Backends are those, in their BackendGroups.
	SelectsBackends bool
	Backends        []*state.Pod
	BackendGroups   []*PodGroup
	// Down is set once a webhook that fails closed has been without a ready endpoint for the grace period.
	Down      bool
	DownSince time.Time
	// CoversNodes is set when it is called for this cluster's nodes. A namespaceSelector never exempts those.
	CoversNodes bool
	// InCluster is set when it fails closed and pods of this cluster answer for it.
	InCluster bool

	model           *Model
	namespaceLabels map[string]state.Labels
}

func (m *Model) indexWebhooks() {
	if len(m.State.WebhookSets) == 0 {
		return
	}
	namespaceLabels := make(map[string]state.Labels, len(m.State.Namespaces))
	for _, n := range m.State.Namespaces {
		namespaceLabels[n.Name] = n.Labels
	}
	for _, set := range m.State.WebhookSets {
		for _, webhook := range set.Webhooks {
			w := &Webhook{Webhook: webhook, Configuration: set, model: m, namespaceLabels: namespaceLabels}
			w.CoversNodes = m.coversNodes(w)
			if set.NeedsBackends(webhook) {
				m.findBackends(w)
			}
			m.Webhooks = append(m.Webhooks, w)
		}
	}
	slices.SortFunc(m.Webhooks, func(a, b *Webhook) int {
		return cmp.Or(a.Configuration.Ref().Compare(b.Configuration.Ref()), cmp.Compare(a.Name, b.Name))
	})
}

func (m *Model) coversNodes(w *Webhook) bool {
	if !w.OnNodeWrite && !w.OnNodeDelete {
		return false
	}
	return len(m.Nodes) == 0 || slices.ContainsFunc(m.Nodes, func(n *Node) bool { return w.Objects.Matches(n.Labels) })
}

func (m *Model) findBackends(w *Webhook) {
	var service *state.Service
	if i := slices.IndexFunc(m.State.Services, func(s *state.Service) bool { return s.Ref() == w.Service }); i >= 0 {
		service = m.State.Services[i]
	}
	if service != nil && service.External {
		return
	}
	if service != nil && service.Selector != "" {
		w.SelectsBackends = true
		selected := func(g *PodGroup) bool { return g.Namespace == service.Namespace && g.Labels.Contains(service.Selector) }
		w.BackendGroups = m.Rare("pods of Service " + w.Service.String()).Groups(selected)
		slices.SortFunc(w.BackendGroups, func(a, b *PodGroup) int { return a.Subject(a.Pods[0]).Compare(b.Subject(b.Pods[0])) })
		w.Backends = PodsOf(w.BackendGroups)
	}
	if !w.FailsClosed {
		return
	}
	w.InCluster = true
	since, empty := m.withoutEndpoints(w, service)
	if !empty {
		return
	}
	looping := slices.ContainsFunc(w.Backends, func(pod *state.Pod) bool { return !pod.Ready && m.ProblemOf(pod).Looping })
	if looping || m.Outlasts(since, m.Grace) {
		w.Down, w.DownSince = true, since
	}
}

// withoutEndpoints goes by the Service's endpoints, else by its absence, else by its pods.
func (m *Model) withoutEndpoints(w *Webhook, service *state.Service) (since time.Time, empty bool) {
	since = w.Configuration.Created
	endpoints := state.Filter(m.State.Endpoints, func(e *state.Endpoints) bool { return e.Service == w.Service })
	switch {
	case endpoints != nil:
		for _, e := range endpoints {
			since = state.Latest(since, e.Changed)
		}
		return since, !slices.ContainsFunc(endpoints, func(e *state.Endpoints) bool { return e.Ready > 0 })
	case service == nil:
		return since, m.State.Feeds[state.FeedServices].Complete()
	case service.Selector != "" && m.HasData(state.FeedPods):
		for _, pod := range w.Backends {
			since = state.Latest(since, pod.Changed())
		}
		return since, !slices.ContainsFunc(w.Backends, func(pod *state.Pod) bool { return pod.Ready && pod.Active() })
	default:
		return since, false
	}
}

// coverage is whether a webhook is called for a request.
type coverage int

const (
	uncovered coverage = iota
	perhapsCovered
	covered
)

// Covers reports whether the webhook is surely called for pods of that shape.
func (w *Webhook) Covers(shape *state.PodShape) bool {
	return w.seesCreation(shape) == covered || w.seesEviction(shape) == covered
}

// MayCover is Covers, and true also where its matchConditions cannot be evaluated.
func (w *Webhook) MayCover(shape *state.PodShape) bool {
	return w.seesCreation(shape) != uncovered || w.seesEviction(shape) != uncovered
}

func (w *Webhook) seesCreation(shape *state.PodShape) coverage {
	switch {
	case !w.OnCreate || !w.Objects.Matches(shape.Labels) || !w.selectsNamespace(shape.Namespace):
		return uncovered
	case !w.Conditional:
		return covered
	case w.Conditions == nil:
		return perhapsCovered
	}
	subject := expression.Subject{Pod: shape, Template: w.model.TemplateOf(shape), NamespaceLabels: w.namespaceLabels[shape.Namespace]}
	if subject.Template != nil {
		// A running pod and its replacement then have one answer.
		subject.Pod = subject.Template.Pod
	}
	switch w.model.Expressions.Judge(&state.Program{Conditions: w.Conditions}, subject).Answer {
	case state.AnswerPasses:
		return covered
	case state.AnswerExempt:
		return uncovered
	default:
		return perhapsCovered
	}
}

// seesEviction matches the selector against the Eviction, which has no labels. Who asks for it is not known, so neither are the conditions.
func (w *Webhook) seesEviction(shape *state.PodShape) coverage {
	switch {
	case !w.OnEviction || !w.Objects.Matches("") || !w.selectsNamespace(shape.Namespace):
		return uncovered
	case w.Conditional:
		return perhapsCovered
	default:
		return covered
	}
}

func (w *Webhook) selectsNamespace(name string) bool {
	labels, known := w.namespaceLabels[name]
	if !known {
		labels = state.NewLabels(map[string]string{"kubernetes.io/metadata.name": name})
	}
	return w.Namespaces.Matches(labels)
}

// InjectedContainers lists those that the group's pods have and their workload's template lacks. It is nil where that template is not known.
func (m *Model) InjectedContainers(g *PodGroup) []string {
	if g.Spec == nil || g.Top == nil || g.Top.Workload == nil || g.Top.Workload.Template.Described() == nil {
		return nil
	}
	described := g.Top.Workload.Template.Pod.Spec.Containers
	var names []string
	for _, c := range g.Spec.Containers {
		if !slices.ContainsFunc(described, func(own state.Container) bool { return own.Name == c.Name }) {
			names = append(names, c.Name)
		}
	}
	return names
}
